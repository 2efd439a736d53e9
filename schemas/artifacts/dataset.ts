export type DatasetMeta = Record<string, unknown>;
