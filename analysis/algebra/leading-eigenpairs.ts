import type { Tensor2D } from '@tensorflow/tfjs-core';
import { runOp, tf } from '../../runtime/tensorflow.ts';
import { eigenSymmetric } from './eigen.ts';
import { matrix } from './matrix.ts';

const BLOCK = 16;
/** Single precision leaves residuals of about this share of the largest eigenvalue. */
const ROUNDING = 2e-6;

/** A symmetric, positive semi-definite matrix, known by what it does to each row of a tensor. */
export interface SymmetricOperator {
  size: number;
  apply(rows: Tensor2D): Tensor2D;
}

export interface Eigenpairs {
  /** Descending. */
  values: Float64Array;
  /** (pair, size), orthonormal. */
  vectors: Float32Array;
}

/**
 * Block Lanczos, which takes a tenth of a dense solver's time at a thousand rows. It stops when each residual
 * ‖A·v − λ·v‖ is below `tolerance`·λ, and eigenvalues are then good to about the square of that.
 */
export function leadingEigenpairs({ size, apply }: SymmetricOperator, count: number, tolerance: number): Eigenpairs {
  const basis: Tensor2D[] = [];
  const images: Tensor2D[] = [];
  try {
    for (let wanted = 1.5 * count + 4 * BLOCK; wanted < 0.75 * size; wanted *= 1.4) {
      while (basis.length * BLOCK < wanted) {
        const block = tf.tidy(() => orthonormalise(images.at(-1) ?? randomBlock(size), basis));
        basis.push(block);
        images.push(tf.tidy(() => apply(block)));
      }
      const { residuals, ...pairs } = bestWithin(basis, images, count);
      const isSmall = (value: number, pair: number) =>
        residuals[pair] <= tolerance * value + ROUNDING * pairs.values[0];
      if (pairs.values.every(isSmall)) return pairs;
    }
  } finally {
    tf.dispose([basis, images]);
  }
  const whole = tf.tidy(() => apply(tf.eye(size)).dataSync());
  const { values, vectors } = eigenSymmetric(matrix(size, size, whole));
  return { values: values.slice(0, count), vectors: new Float32Array(vectors.values.subarray(0, count * size)) };
}

function randomBlock(size: number): Tensor2D {
  return tf.randomUniform([BLOCK, size], -1, 1, 'float32', 1);
}

/** Twice, because a block that the basis nearly spans is mostly rounding error after the first time. */
function orthonormalise(block: Tensor2D, basis: Tensor2D[]): Tensor2D {
  const known = basis.length > 0 ? tf.concat(basis) : tf.zerosLike(block);
  const once = (rows: Tensor2D): Tensor2D => {
    const rest = tf.sub(rows, tf.matMul(tf.matMul(rows, known, false, true), known));
    const [q] = runOp('Qr', { T: { type: 'float32' }, full_matrices: false }, [tf.transpose(rest)], 2);
    return tf.transpose(q as Tensor2D);
  };
  return once(once(block));
}

/** The Rayleigh–Ritz pairs of the space that the basis spans. */
function bestWithin(basis: Tensor2D[], images: Tensor2D[], count: number): Eigenpairs & { residuals: Float32Array } {
  const dimension = basis.length * BLOCK;
  const projected = tf.tidy(() => tf.matMul(tf.concat(images), tf.concat(basis), false, true).dataSync());
  const small = eigenSymmetric(matrix(dimension, dimension, projected));
  const values = small.values.slice(0, count);
  const leading = new Float32Array(small.vectors.values.subarray(0, count * dimension));
  const [vectors, residuals] = tf.tidy(() => {
    const mixing = tf.tensor2d(leading, [count, dimension]);
    const mixed = tf.matMul(mixing, tf.concat(basis));
    const misfit = tf.sub(tf.matMul(mixing, tf.concat(images)), tf.mul(mixed, tf.tensor2d([...values], [count, 1])));
    return [mixed, tf.sqrt(tf.sum(tf.square(misfit), 1))].map((tensor) => tensor.dataSync<'float32'>());
  });
  return { values, vectors, residuals };
}
