import type { Tensor } from '@tensorflow/tfjs-core';
import { tf } from '../../runtime/tensorflow.ts';
import type { Noise } from './random.ts';
import type { Weights } from './weights.ts';

// Starting ranges and constants are PyTorch's defaults, which the published network was trained with.
const NORM_EPSILON = 1e-5;
const RUNNING_SHARE = 0.1;

/** It is being trained when it is given `noise`. */
export type Layer = (x: Tensor, noise?: Noise) => Tensor;

/** (row, inputs) → (row, outputs). `gain` scales the starting weights. */
export function dense(weights: Weights, name: string, inputs: number, outputs: number, gain = 1): Layer {
  const bound = gain / Math.sqrt(inputs);
  const kernel = weights.random(`${name}.weight`, [inputs, outputs], bound);
  const bias = weights.random(`${name}.bias`, [outputs], bound);
  return (x) => tf.matMul(x, kernel).add(bias);
}

export function layerNorm(weights: Weights, name: string, width: number): Layer {
  const rescale = learnedScale(weights, name, width);
  return (x) => {
    const centred = x.sub(x.mean(-1, true));
    return rescale(centred, centred.square().mean(-1, true));
  };
}

/** Trains on batches of two rows or more. */
export function batchNorm(weights: Weights, name: string, width: number): Layer {
  const rescale = learnedScale(weights, name, width);
  const runningMean = weights.statistic(`${name}.mean`, [width], 0);
  const runningVariance = weights.statistic(`${name}.variance`, [width], 1);
  const blend = (running: Tensor, seen: Tensor): Tensor => running.add(seen.sub(running).mul(RUNNING_SHARE));
  return (x, noise) => {
    if (!noise) return rescale(x.sub(runningMean), runningVariance);
    const [rows] = x.shape;
    const mean = x.mean(0);
    const centred = x.sub(mean);
    const variance = centred.square().mean(0);
    runningMean.assign(blend(runningMean, mean));
    runningVariance.assign(blend(runningVariance, variance.mul(rows / (rows - 1))));
    return rescale(centred, variance);
  };
}

export function dropout(x: Tensor, rate: number, noise?: Noise): Tensor {
  if (!noise || rate === 0) return x;
  const kept = noise
    .uniform(x.shape)
    .add(1 - rate)
    .floor();
  return x.mul(kept.div(1 - rate));
}

/** The exact form, with erf. */
export const gelu: (x: Tensor) => Tensor = tf.customGrad((input, save) => {
  const x = input as Tensor;
  const below = x.mul(Math.SQRT1_2).erf().mul(0.5).add(0.5);
  (save as (tensors: Tensor[]) => void)([x, below]);
  return {
    value: x.mul(below),
    gradFunc: (dy: Tensor, [x, below]: Tensor[]) => {
      const density = x
        .square()
        .mul(-0.5)
        .exp()
        .mul(1 / Math.sqrt(2 * Math.PI));
      return dy.mul(below.add(x.mul(density)));
    },
  };
});

function learnedScale(weights: Weights, name: string, width: number): (centred: Tensor, variance: Tensor) => Tensor {
  const gain = weights.filled(`${name}.weight`, [width], 1);
  const bias = weights.filled(`${name}.bias`, [width], 0);
  return (centred, variance) => centred.mul(variance.add(NORM_EPSILON).rsqrt()).mul(gain).add(bias);
}
