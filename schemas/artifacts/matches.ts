export type MatchesMeta = Record<string, unknown>;
