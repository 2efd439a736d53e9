import type { Frames } from '../../schemas/flow.ts';

/** Orthonormal POD modes of the training frames. */
export interface PodBasis {
  /** One frame, NaN at the points that have no estimate. */
  mean: Frames;
  /** (mode, y, x), and 0 at those points. */
  shapes: Frames;
  /** The standard deviation of each mode's coefficient, descending. */
  deviations: Float32Array;
  /** (mode, mode): the inner products of the shapes, within each component. */
  grams: Frames;
}
