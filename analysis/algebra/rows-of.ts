import type { Tensor2D } from '@tensorflow/tfjs-core';
import { tf } from '../../runtime/tensorflow.ts';

/** Any number of rows that are `width` long, as a tensor. */
export function rowsOf(values: Float32Array, width: number): Tensor2D {
  return tf.tensor2d(values, [values.length / width, width]);
}
