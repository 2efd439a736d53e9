import type { Tensor2D } from '@tensorflow/tfjs-core';
import { tf } from '../../runtime/tensorflow.ts';

/**
 * Subtracts each point's mean over its valid frames from `values`, which is (frame, point) with `rowLength` points to a
 * grid row, and may be overwritten. The result has no NaN. `mask` is NaN at points that are never valid, and otherwise 0.
 */
export function centre(
  values: Float32Array,
  width: number,
  rowLength: number,
): { centred: Tensor2D; mask: Float32Array } {
  const shape: [number, number] = [values.length / width, width];
  if (!values.subarray(0, width).some(Number.isNaN)) {
    // Taking off the first frame keeps a large mean out of the single-precision sum.
    const shifted = tf.sub(tf.tensor2d(values, shape), values.subarray(0, width));
    const mean = tf.mean(shifted, 0);
    if (!mean.dataSync().some(Number.isNaN)) return { centred: tf.sub(shifted, mean), mask: new Float32Array(width) };
  }
  const mean = meanOfValidFrames(values, width);
  for (let start = 0; start < values.length; start += rowLength) {
    const column = start % width;
    centreRow(values.subarray(start, start + rowLength), mean.subarray(column, column + rowLength));
  }
  // TensorFlow shares the memory of an array that happens to be aligned, and the caller may fill `values` again.
  const centred = tf.tensor2d(values.slice(), shape);
  return { centred, mask: mean.map((value) => (Number.isNaN(value) ? value : 0)) };
}

function meanOfValidFrames(values: Float32Array, width: number): Float32Array {
  const sums = new Float64Array(width);
  const missing = new Int32Array(width);
  for (let start = 0; start < values.length; start += width) {
    for (let point = 0; point < width; point++) {
      const value = values[start + point];
      if (Number.isNaN(value)) missing[point]++;
      else sums[point] += value;
    }
  }
  return Float32Array.from(sums, (sum, point) => sum / (values.length / width - missing[point]));
}

/**
 * Zeros in the gaps would drain energy from the modes into broadband noise, so a gap takes the mean fluctuation of its
 * valid neighbours along x. It is zero only where it has none.
 */
function centreRow(row: Float32Array, mean: Float32Array): void {
  let left = Number.NaN;
  for (let point = 0; point < row.length; point++) {
    const own = row[point] - mean[point];
    if (!Number.isNaN(own)) row[point] = own;
    else if (Number.isNaN(mean[point])) row[point] = 0;
    else row[point] = meanOfValid(left, point + 1 < row.length ? row[point + 1] - mean[point + 1] : Number.NaN);
    left = own;
  }
}

function meanOfValid(a: number, b: number): number {
  if (Number.isNaN(a)) return Number.isNaN(b) ? 0 : b;
  return Number.isNaN(b) ? a : (a + b) / 2;
}
