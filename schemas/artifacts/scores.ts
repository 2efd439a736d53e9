export type ScoresMeta = Record<string, unknown>;
