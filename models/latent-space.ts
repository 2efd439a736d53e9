import type { Tensor } from '@tensorflow/tfjs-core';
import type { Frames, LinearMap } from '../schemas/flow.ts';

/** Fields ↔ a few numbers. A latent vector z decodes to coefficients c, and the field is `map.offset + L·c`. */
export interface LatentSpace {
  /** The length of z. */
  size: number;
  map: LinearMap;
  /** Frames in physical units with their instant's pressure (row, channel) → (row, size). Any number of rows. */
  encode(frames: Frames, cp: Float32Array): Float32Array;
  /** (row, size) and (row, channel) → (row, map.size). Differentiable in z, and fit to be recorded in a loss. */
  decode(z: Tensor, cp: Tensor): Tensor;
  fieldLoss: FieldLoss;
  dispose(): void;
}

/** The squared distance between decoded and measured fields, found without expanding either. */
export interface FieldLoss {
  /** How many numbers stand for a snapshot. */
  width: number;
  /** Frames in physical units → (row, width). */
  terms(frames: Frames): Float32Array;
  /** (row, map.size) and (row, width) → the mean over the batch's valid values, in the space's scaled units. */
  meanSquare(c: Tensor, terms: Tensor): Tensor;
}
