export type LatentMeta = Record<string, unknown>;
