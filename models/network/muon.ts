import type { Tensor } from '@tensorflow/tfjs-core';
import { tf } from '../../runtime/tensorflow.ts';

const MOMENTUM = 0.9;
const ITERATIONS = 4;
/** The odd polynomial a·s + b·s³ + c·s⁵ of Jordan and others (2024), which drives singular values towards 1. */
const [A, B, C] = [3.4445, -4.775, 2.0315];
/** Gives the step about the size that Adam's has, so that one learning rate serves both. */
const STEP_SIZE = 0.2;

/**
 * One step of Muon for a weight matrix: momentum whose singular values are all made equal, so that weak directions
 * learn as fast as strong ones. Returns the new weight and momentum.
 */
export function muonStep(weight: Tensor, gradient: Tensor, momentum: Tensor, rate: Tensor, decay: number): Tensor[] {
  const blend = (earlier: Tensor): Tensor => earlier.mul(MOMENTUM).add(gradient);
  const next = blend(momentum);
  const step = orthogonalised(blend(next)).mul(rate.mul(STEP_SIZE * Math.sqrt(Math.max(...weight.shape))));
  return [weight.mul(rate.mul(-decay).add(1)).sub(step), next];
}

/** Newton–Schulz iterations, through the smaller of the two Gram matrices. */
function orthogonalised(matrix: Tensor): Tensor {
  const isWide = matrix.shape[0] ** 2 <= matrix.size;
  const diagonal = tf.eye(Math.min(...matrix.shape)).mul(A);
  let x = matrix.mul(matrix.square().sum().add(1e-30).rsqrt());
  for (let iteration = 0; iteration < ITERATIONS; iteration++) {
    const gram = tf.matMul(x, x, !isWide, isWide);
    const factor = tf.matMul(gram, gram).mul(C).add(gram.mul(B)).add(diagonal);
    x = isWide ? tf.matMul(factor, x) : tf.matMul(x, factor);
  }
  return x;
}
