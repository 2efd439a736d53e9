import type { Tensor2D } from '@tensorflow/tfjs-core';
import { tf } from '../../runtime/tensorflow.ts';
import type { HermitianMatrix } from '../algebra/eigen.ts';
import { matrix, multiply } from '../algebra/matrix.ts';
import { TensorSum } from '../algebra/tensor-sum.ts';
import { transformWeights, type Welch } from '../spectra/welch.ts';
import type { Fluctuations } from './fluctuations.ts';
import { gramMatrix } from './gram.ts';

const PART_VALUES = 1 << 20;
const LEAST_PART_WIDTH = 128;

/**
 * QᴴWQ at every frequency, as (bin, block, block), with real and imaginary parts added together. One is symmetric and
 * the other antisymmetric, so nothing is lost, and it halves both the arithmetic and the memory.
 */
export type CrossSpectra = Float32Array | Float64Array;

/** QᴴWQ / blocks at one frequency. */
export function crossSpectrumAt(spectra: CrossSpectra, bin: number, { blocks }: Welch): HermitianMatrix {
  const packed = spectra.subarray(bin * blocks * blocks);
  const values = new Float64Array(2 * blocks * blocks);
  for (let row = 0; row < blocks; row++) {
    for (let column = 0; column < blocks; column++) {
      const [own, mirrored] = [packed[row * blocks + column], packed[column * blocks + row]];
      values[2 * (row * blocks + column)] = (own + mirrored) / (2 * blocks);
      values[2 * (row * blocks + column) + 1] = (own - mirrored) / (2 * blocks);
    }
  }
  return { size: blocks, values };
}

/** Transforms every column. Its time is linear in the record's length, and each frequency keeps its own precision. */
export async function crossSpectraByTransform(fluctuations: Fluctuations, welch: Welch): Promise<CrossSpectra> {
  const { blockSize, blocks, hop, frequency } = welch;
  const weights = transformWeights(welch, [...frequency.keys()]);
  const kernels = [weights.real, weights.imaginary].map((part) => tf.tensor2d(part, [frequency.length, blockSize]));
  // In (sample, block) order, so that one matrix product transforms all blocks and leaves the bin first.
  const order = new Int32Array(blockSize * blocks).map((_, at) => (at % blocks) * hop + Math.floor(at / blocks));
  const widest = Math.max(LEAST_PART_WIDTH, Math.ceil(PART_VALUES / order.length));
  const transform = (piece: Tensor2D, first: number) => {
    const part = tf.slice(piece, [0, first], [-1, Math.min(widest, piece.shape[1] - first)]);
    const samples = tf.reshape(tf.gather(part, order), [blockSize, -1]);
    return kernels.map((kernel) => tf.reshape(tf.matMul(kernel, samples), [frequency.length, blocks, -1]));
  };
  const sum = new TensorSum();
  await fluctuations.forEachPiece((plain, weighted) => {
    for (let first = 0; first < plain.shape[1]; first += widest) {
      tf.tidy(() => {
        const [a, b] = transform(plain, first);
        const [c, d] = weighted === plain ? [a, b] : transform(weighted, first);
        sum.add(tf.add(tf.matMul(a, tf.add(c, d), false, true), tf.matMul(b, tf.sub(d, c), false, true)));
      });
    }
  });
  tf.dispose(kernels);
  return sum.take();
}

/**
 * Transforms the frames' inner products instead, along the diagonals of each pair of blocks. For a short record of many
 * points that is several times faster, but all frequencies share one rounding error.
 */
export async function crossSpectraFromGram(fluctuations: Fluctuations, welch: Welch): Promise<CrossSpectra> {
  const { blockSize, blocks, hop, window, frequency } = welch;
  const gram = await gramMatrix(fluctuations);
  const byLag = new Float64Array(blocks * blocks * blockSize);
  for (let pair = 0; pair < blocks * blocks; pair++) {
    const sums = byLag.subarray(pair * blockSize, (pair + 1) * blockSize);
    for (let sample = 0; sample < blockSize; sample++) {
      const row = (Math.floor(pair / blocks) * hop + sample) * fluctuations.frames + (pair % blocks) * hop;
      for (let other = 0; other < blockSize; other++) {
        const lag = sample >= other ? sample - other : sample - other + blockSize;
        sums[lag] += window[sample] * window[other] * gram[row + other];
      }
    }
  }
  const waves = window.map((_, step) => Math.SQRT2 * Math.sin(Math.PI * ((2 * step) / blockSize + 1 / 4)));
  const cosinePlusSine = new Float64Array(frequency.length * blockSize).map(
    (_, at) => waves[(Math.floor(at / blockSize) * at) % blockSize],
  );
  const lags = matrix(blocks * blocks, blockSize, byLag);
  return multiply(matrix(frequency.length, blockSize, cosinePlusSine), lags, { transposeB: true }).values;
}
