import type { Tensor } from '@tensorflow/tfjs-core';
import type { RegressorLayout } from '../../schemas/artifacts/estimator.ts';
import type { Trained } from '../network/train.ts';
import type { WeightValues } from '../network/weights.ts';

export interface Shape {
  lags: number;
  /** The index of the lag that is the instant itself. */
  now: number;
  channels: number;
  outputs: number;
}

export interface Rows {
  count: number;
  /** (row, lag, channel), scaled. */
  inputs: Float32Array;
  /** (row, output), scaled. */
  targets: Float32Array;
}

export interface Problem extends Shape {
  train: Rows;
  validation: Rows;
}

export interface Fitted {
  layout: RegressorLayout;
  weights: WeightValues;
  /** The mean squared error of the scaled validation targets. */
  validationLoss: number;
  /** For what is trained in epochs. */
  trained?: Trained;
}

export interface Regressor {
  /** (row, lag, channel) → (row, output). */
  predict(inputs: Tensor): Tensor;
  dispose(): void;
}
