export type ModesMeta = Record<string, unknown>;
