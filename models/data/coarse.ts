import type { Tensor } from '@tensorflow/tfjs-core';
import { matrix, solvePositive } from '../../analysis/algebra/matrix.ts';
import { valuesOf } from '../../analysis/algebra/values-of.ts';
import { balancedWeights } from '../../analysis/modes/weights.ts';
import { tf } from '../../runtime/tensorflow.ts';
import { type Grid, pointsOf } from '../../schemas/artifacts/flow.ts';
import type { Dataset } from '../../schemas/dataset.ts';
import { mapValues, namesOf } from '../../schemas/fields.ts';
import type { Frames } from '../../schemas/flow.ts';
import type { Supervisor } from '../network/train.ts';
import { type Examples, exampleBatches } from './examples.ts';

/** Enough for what a few sensors can tell of a flow. A finer grid costs more and validates no better. */
const USUAL_POINTS = 1000;
/** Of the mean square of the inputs. It keeps a latent value that never varies from being divided by. */
const LEAST_RIDGE = 1e-4;

/**
 * Examples on a grid of bounded size, for the methods that need to know where things are. Straight-line fits to and
 * from the latent vectors let them work with any latent space. A "value" below is one of (field, y, x).
 */
export interface CoarseFields {
  names: string[];
  width: number;
  height: number;
  /** How many of the grid's points make one of these, along each axis. */
  factor: number;
  /** One frame, NaN where nothing was measured. */
  mean: Frames;
  /** (example, value), about the mean and without gaps. The velocities keep their unit, and other fields are scaled to match. */
  fluctuations: Float32Array;
  /** (output, value): latent vectors → fluctuations. */
  decoder: Float32Array;
  /** (value, output): fluctuations → latent vectors. */
  encoder: Float32Array;
}

/** `latents` are those of the examples, as (example, output) about their mean. */
export async function coarseFields(
  data: Dataset,
  examples: Examples,
  latents: Float32Array,
  supervisor: Supervisor,
): Promise<CoarseFields> {
  const { grid } = data;
  const [names, weights] = [namesOf(data.fields), balancedWeights(data.scale)];
  const factor = Math.max(1, Math.round(Math.sqrt(pointsOf(grid) / USUAL_POINTS)));
  const [width, height] = [grid.x, grid.y].map(({ length }) => Math.ceil(length / factor));
  const average = blockAverager(grid, factor);
  const size = names.length * width * height;
  const measured = new Float32Array(examples.count * size);
  for await (const { start, frames } of exampleBatches(data, examples, supervisor)) {
    for (const [field, name] of names.entries()) {
      const [values, mean] = [frames[name], data.mean[name]];
      for (let frame = 0; frame < values.length / mean.length; frame++) {
        const blocks = average(values.subarray(frame * mean.length), mean, Math.sqrt(weights[name]));
        measured.set(blocks, (start + frame) * size + field * width * height);
      }
    }
  }
  const byExample = (values: Float32Array): Tensor =>
    tf.tensor2d(values, [examples.count, values.length / examples.count]);
  // A gap gets what the rest of its snapshot suggests.
  const fluctuations = valuesOf(() => {
    const [z, gappy] = [latents, measured].map(byExample);
    const isKnown = gappy.equal(gappy);
    return tf.where(isKnown, gappy, tf.matMul(z, leastSquares(z, tf.where(isKnown, gappy, tf.zerosLike(gappy)))));
  });
  const decoder = valuesOf(() => leastSquares(byExample(latents), byExample(fluctuations)));
  const encoder = valuesOf(() => {
    const shapes = tf.tensor2d(decoder, [decoder.length / size, size]).transpose();
    return tf.matMul(shapes, leastSquares(tf.matMul(byExample(fluctuations), shapes), byExample(latents)));
  });
  const mean = mapValues(data.mean, (values) => average(values, new Float32Array(values.length), 1));
  return { names, width, height, factor, mean, fluctuations, decoder, encoder };
}

/** Gives `gain` times the mean of the valid `values` − `offset` in each block of one frame, or NaN. */
function blockAverager({ x, y }: Grid, factor: number) {
  const [width, across] = [x.length, Math.ceil(x.length / factor)];
  const blocks = across * Math.ceil(y.length / factor);
  return (values: Float32Array, offset: Float32Array, gain: number): Float32Array => {
    const [sums, counts] = [new Float32Array(blocks), new Int32Array(blocks)];
    for (let row = 0, point = 0; row < y.length; row++) {
      for (let block = Math.floor(row / factor) * across; point < (row + 1) * width; block++) {
        let sum = 0;
        let count = 0;
        const end = Math.min(point + factor, (row + 1) * width);
        for (; point < end; point++) {
          const value = values[point] - offset[point];
          if (Number.isNaN(value)) continue;
          sum += value;
          count++;
        }
        sums[block] += sum;
        counts[block] += count;
      }
    }
    for (let block = 0; block < blocks; block++) sums[block] *= gain / counts[block];
    return sums;
  };
}

/** The matrix that takes the rows of `inputs` closest to those of `targets`. */
function leastSquares(inputs: Tensor, targets: Tensor): Tensor {
  const [products, right] = [inputs, targets].map((other) => {
    const product = tf.matMul(inputs, other, true);
    return matrix(product.shape[0], product.size / product.shape[0], product.dataSync());
  });
  const ridge = (LEAST_RIDGE * inputs.square().sum().dataSync()[0]) / products.rows;
  const solution = solvePositive(products, right, ridge)?.values ?? right.values.fill(0);
  return tf.tensor2d(new Float32Array(solution), [right.rows, right.columns]);
}
