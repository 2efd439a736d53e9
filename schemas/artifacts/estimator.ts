export type EstimatorMeta = Record<string, unknown>;
