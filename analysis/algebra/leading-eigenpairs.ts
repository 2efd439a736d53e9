import type { Tensor2D } from '@tensorflow/tfjs-core';
import { runOp, tf } from '../../runtime/tensorflow.ts';
import { eigenSymmetric } from './eigen.ts';
import { matrix } from './matrix.ts';
import { valuesOf } from './values-of.ts';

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
        const block = tf.tidy(() => nextBlock(size, basis, images.at(-1)));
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
  const whole = valuesOf(() => apply(tf.eye(size)));
  const { values, vectors } = eigenSymmetric(matrix(size, size, whole));
  return { values: values.slice(0, count), vectors: new Float32Array(vectors.values.subarray(0, count * size)) };
}

/**
 * The part of the latest image that is new to the basis, orthonormal. Where nothing is new, as in a matrix of low rank,
 * noise of the size of rounding gives fresh directions. They are projected again, to be orthogonal in full precision.
 */
function nextBlock(size: number, basis: Tensor2D[], image: Tensor2D | undefined): Tensor2D {
  const noise: Tensor2D = tf.randomUniform([BLOCK, size], -1, 1, 'float32', basis.length + 1);
  if (!image) return orthonormalRows(noise);
  const known = tf.concat(basis);
  const whatIsNew = (rows: Tensor2D): Tensor2D => tf.sub(rows, tf.matMul(tf.matMul(rows, known, false, true), known));
  const level = tf.mul(tf.mean(tf.abs(image)), 1e-6);
  return orthonormalRows(whatIsNew(orthonormalRows(tf.add(whatIsNew(whatIsNew(image)), tf.mul(noise, level)))));
}

function orthonormalRows(rows: Tensor2D): Tensor2D {
  const [q] = runOp('Qr', { T: { type: 'float32' }, full_matrices: false }, [tf.transpose(rows)], 2);
  return tf.transpose(q as Tensor2D);
}

/** The Rayleigh–Ritz pairs of the space that the basis spans. */
function bestWithin(basis: Tensor2D[], images: Tensor2D[], count: number): Eigenpairs & { residuals: Float32Array } {
  const dimension = basis.length * BLOCK;
  const projected = valuesOf(() => tf.matMul(tf.concat(images), tf.concat(basis), false, true));
  const small = eigenSymmetric(matrix(dimension, dimension, projected));
  const values = small.values.slice(0, count);
  const leading = new Float32Array(small.vectors.values.subarray(0, count * dimension));
  const mix = (blocks: Tensor2D[]): Tensor2D => tf.matMul(tf.tensor2d(leading, [count, dimension]), tf.concat(blocks));
  const misfits = () => tf.sub(mix(images), tf.mul(mix(basis), tf.tensor2d([...values], [count, 1])));
  return { values, vectors: valuesOf(() => mix(basis)), residuals: valuesOf(() => tf.norm(misfits(), 'euclidean', 1)) };
}
