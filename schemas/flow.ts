import type { OnGrid } from './artifacts/flow.ts';

/** Fields by name, in physical units. Each array is (frame, y, x), with NaN where a value is invalid. */
export type Frames = Record<string, Float32Array>;

/** By field: what its squares count for in an energy. A field that is not listed counts for nothing. */
export type FieldWeights = Record<string, number>;

/** A sequence of frames that is read a few at a time, however it is stored. */
export interface Flow extends OnGrid {
  t: Float64Array;
  /** Where fields are `wanted`, it may leave out others that would cost time. */
  read(start: number, count: number, wanted?: readonly string[]): Promise<Frames>;
  /** Fills `into`, as (frame, point), with consecutive points of every frame. Present where that is cheap. */
  readPoints?(field: string, first: number, into: Float32Array): void;
  /** Present when every frame is `offset + L·c` for a short vector c. */
  linear?: Linear;
  /** Present when that holds but for some derived fields: the flow without those. */
  compactPart?: Flow;
  /** Half the width of the 90 % band round each value, for an inferred flow. */
  uncertainty?(start: number, count: number): Promise<Frames>;
  /** Present when each frame's `uncertainty` is one `band` times its `difficulty`. */
  scaledBand?: { band: Frames; difficulty: Float32Array };
  /** The fields that were derived from an inferred flow's. Their `uncertainty` and `missedMoments` are NaN. */
  derived?: string[];
  /** By frame, for an inferred flow: 1 where the pressure lay outside the range that the estimator was trained on. */
  outOfRange?: Uint8Array;
  /**
   * For an inferred flow, one frame for each of `momentPairs`: what the true flow's second moments have beyond this
   * flow's own, as measured on held-out snapshots.
   */
  missedMoments?: Frames;
}

export interface Linear {
  map: LinearMap;
  coefficients(start: number, count: number): Promise<Float32Array>;
}

/** The L of `offset + L·c`. Coefficients are (row, size). */
export interface LinearMap {
  size: number;
  /** One frame, NaN at the points that have no estimate. */
  offset: Frames;
  /** L·c for each row, without the offset, and 0 at the points that have no estimate. */
  apply(coefficients: Float32Array): Frames;
  /** LᵀWL·c for each row, where W holds the weights at the points that have an estimate. */
  gram(coefficients: Float32Array, weights: FieldWeights): Float32Array;
}
