import type { Frames } from './flow.ts';

/** One field each, over the scored frames and the vectors that are valid in both flows. */
export interface FieldStatistics {
  mean: Frames;
  variance: Frames;
  /** The frame at `instantT`. */
  instant: Frames;
}

export interface ScoreFields {
  /** Per point, the mean squared error of the vector over the mean variance of all points: it averages to `error`. */
  errorMap: Float32Array;
  /** The PIV in an evaluation. */
  truth: FieldStatistics;
  estimate: FieldStatistics;
  /** In an evaluation, the PIV after a trip through the latent space. */
  reconstruction?: FieldStatistics;
}

/** One frame's squared error over the truth's variance. */
export type FrameScore = { t: number; error: number };

export type CoherenceRow = {
  /** Hz. */
  frequency: number;
  /** Magnitude-squared, over the whole field: 1 where the estimate follows the truth. */
  coherence: number;
  /** One-sided densities, averaged over the points, in velocity² per Hz. */
  truthDensity: number;
  estimateDensity: number;
  errorDensity: number;
};
