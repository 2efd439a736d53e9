import type { Tensor, Tensor1D } from '@tensorflow/tfjs-core';
import { valuesOf } from '../../analysis/algebra/values-of.ts';
import { runOp, tf } from '../../runtime/tensorflow.ts';

const ATTRIBUTES = { dtype: { type: 'float32' }, T: { type: 'int32' }, Tseed: { type: 'int32' } } as const;

/** Counters that training steps, which count up from 0, never reach. */
export const INITIAL_WEIGHTS = -1;
const FIRST_SHUFFLE = -2;

/**
 * Random tensors that depend only on a seed, a counter and how many were drawn before, which leaves no state
 * to save. A layer that is given a Noise is being trained.
 */
export class Noise {
  private draws = 0;

  /** `counter` is a number or an int32 tensor of shape [1], such as the training step. */
  constructor(
    private readonly seed: number,
    private readonly counter: number | Tensor1D,
  ) {}

  normal(shape: number[]): Tensor {
    return this.draw('StatelessRandomNormal', shape);
  }

  /** In [0, 1). */
  uniform(shape: number[]): Tensor {
    return this.draw('StatelessRandomUniform', shape);
  }

  private draw(op: string, shape: number[]): Tensor {
    // An odd multiplier near 2³²/φ keeps the streams of neighbouring seeds apart.
    const stream = (this.seed + Math.imul(this.draws++, 0x9e3779b1)) | 0;
    return tf.tidy(() => {
      const counter = typeof this.counter === 'number' ? tf.tensor1d([this.counter], 'int32') : this.counter;
      const key = tf.concat([tf.tensor1d([stream], 'int32'), counter]);
      return runOp(op, ATTRIBUTES, [tf.tensor1d(shape, 'int32'), key])[0];
    });
  }
}

/** 0 to count − 1 in the order of one epoch. */
export function shuffled(count: number, seed: number, epoch: number): Int32Array {
  const draws = valuesOf(() => new Noise(seed, FIRST_SHUFFLE - epoch).uniform([count]));
  const order = new Int32Array(count);
  for (let index = 0; index < count; index++) {
    const other = Math.floor(draws[index] * (index + 1));
    order[index] = order[other];
    order[other] = index;
  }
  return order;
}
