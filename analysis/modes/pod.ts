import type { Tensor2D } from '@tensorflow/tfjs-core';
import { tf } from '../../runtime/tensorflow.ts';
import { InputError } from '../../schemas/errors.ts';
import { byName, mainFields } from '../../schemas/fields.ts';
import type { FieldWeights, Flow, Frames } from '../../schemas/flow.ts';
import { eigenSymmetric, eigenvaluesSymmetric } from '../algebra/eigen.ts';
import { leadingEigenpairs, type SymmetricOperator } from '../algebra/leading-eigenpairs.ts';
import { matrix, multiply } from '../algebra/matrix.ts';
import { valuesOf } from '../algebra/values-of.ts';
import { batchesOf } from '../frames.ts';
import { largest, sum } from '../statistics.ts';
import { type Coefficients, centredCoefficients, energyAxes, scatterOf, shapesOf } from './coefficients.ts';
import { rankedPart, withDerivedShapes } from './derived-shapes.ts';
import { type Fluctuations, fluctuationsOf, type OnProgress } from './fluctuations.ts';
import { gramMatrix } from './gram.ts';
import { NO_MOTION, WEAKEST_MODE } from './limits.ts';

/** The time for all eigenvalues grows with the cube of the frame count. */
const MOST_FRAMES_FOR_ALL_EIGENVALUES = 2048;
const MOST_VALUES = 1 << 28;
/** With fewer, factoring the coefficients' covariance takes longer than working on the frames. */
const LEAST_FRAMES_PER_COEFFICIENT = 24;

export interface PodOptions {
  modes: number;
  /** By default the main fields, all alike. */
  weights?: FieldWeights;
  /**
   * For a basis to compress with. It is orthonormal and holds as much energy, but its weakest modes may be mixed with
   * one another, and it comes with only their own eigenvalues.
   */
  basisOnly?: boolean;
  onProgress?: OnProgress;
}

export interface Pod {
  /** Fewer than were asked for when the flow has no more. */
  modes: number;
  /** Of the covariance with divisor frames − 1, descending. */
  eigenvalues: Float64Array;
  totalEnergy: number;
  /** (mode, y, x), orthonormal under the weights, with NaN at the points that are never valid. */
  shapes: Frames;
  /** (frame, mode): a frame is the flow's mean plus Σ coefficient·shape. */
  coefficients: Float32Array;
}

/** Proper orthogonal decomposition by the method of snapshots, in two passes over the flow. */
export async function pod(flow: Flow, options: PodOptions): Promise<Pod> {
  const frames = flow.t.length;
  if (frames < 2) throw new InputError(`POD needs at least 2 frames, and the flow has ${frames}. Give it more.`);
  const { linear } = flow;
  const energy = options.weights ?? byName(mainFields(flow.fields), () => 1);
  const part = rankedPart(flow, energy);
  if (part !== flow) {
    const found = await pod(part, options);
    const weights = new Float32Array(found.modes * frames).map((_, at) => {
      const mode = Math.floor(at / frames);
      return found.coefficients[(at % frames) * found.modes + mode] / (found.eigenvalues[mode] * (frames - 1));
    });
    return { ...found, shapes: await withDerivedShapes(flow, found.shapes, weights, options.onProgress) };
  }
  const isShort = frames <= MOST_FRAMES_FOR_ALL_EIGENVALUES;
  if (linear && !isShort && frames > LEAST_FRAMES_PER_COEFFICIENT * linear.map.size) {
    return podOfCovariance(await centredCoefficients(linear, frames), energy, options.modes);
  }
  const fluctuations = await fluctuationsOf(flow, energy, options.onProgress);
  const { columns } = fluctuations;
  if (frames * Math.min(frames, columns) > MOST_VALUES) {
    const most = Math.floor(Math.max(Math.sqrt(MOST_VALUES), MOST_VALUES / columns));
    throw new InputError(`POD of this flow takes at most ${most} frames, and it has ${frames}. Give it fewer.`);
  }
  const products = await (isShort || frames <= columns ? storedProducts : factoredProducts)(fluctuations);
  try {
    if (!(products.trace > 0)) throw new InputError(NO_MOTION);
    const count = Math.min(options.modes, frames - 1, columns);
    const { values, vectors } = leadingEigenpairs(products, count, options.basisOnly ? 0.1 : 1e-4);
    const energies = values.filter((value) => value > WEAKEST_MODE * values[0]);
    const { weights, coefficients } = scaleVectors(vectors, energies, frames);
    const listed = isShort && !options.basisOnly ? allEigenvalues(products).subarray(0, columns) : energies;
    return {
      modes: energies.length,
      eigenvalues: listed.map((value) => Math.max(0, value) / (frames - 1)),
      totalEnergy: products.trace / (frames - 1),
      shapes: await fluctuations.combine(weights),
      coefficients,
    };
  } finally {
    tf.dispose(products.tensors);
  }
}

/** The direct method, in which nothing but the modes' coefficients grows with the record. */
async function podOfCovariance(centred: Coefficients, energy: FieldWeights, most: number): Promise<Pod> {
  const { frames, map } = centred;
  const { size } = map;
  const axes = energyAxes(map, energy);
  const halfway = multiply(axes, await scatterOf(centred));
  const { values, vectors } = eigenSymmetric(multiply(halfway, axes, { transposeB: true }));
  if (!(values[0] > 0)) throw new InputError(NO_MOTION);
  const energies = values.slice(0, most).filter((value) => value > WEAKEST_MODE * values[0]);
  const modes = energies.length;
  const leading = matrix(modes, size, vectors.values.subarray(0, modes * size));
  const projection = new Float32Array(multiply(leading, axes).values);
  const coefficients = new Float32Array(frames * modes);
  for (const [start, count] of batchesOf(frames, size)) {
    const rows = await centred.read(start, count);
    const own = valuesOf(() =>
      tf.tensor2d(rows, [count, size]).matMul(tf.tensor2d(projection, [modes, size]), false, true),
    );
    coefficients.set(own, start * modes);
  }
  const signs = energies.map((_, mode) => Math.sign(largest(coefficients.subarray(mode), modes)));
  for (let at = 0; at < coefficients.length; at++) coefficients[at] *= signs[at % modes];
  // Through the covariance, a shape also gets the part of an unranked field that moves with it.
  const shapes = Float32Array.from(multiply(leading, halfway).values, (value, at) => {
    const mode = Math.floor(at / size);
    return (signs[mode] * value) / energies[mode];
  });
  return {
    modes,
    eigenvalues: energies.map((value) => value / (frames - 1)),
    totalEnergy: sum(values) / (frames - 1),
    shapes: shapesOf(map, shapes),
    coefficients,
  };
}

/** The inner products of every two frames, as an operator. */
interface Products extends SymmetricOperator {
  trace: number;
  tensors: Tensor2D[];
}

async function storedProducts(fluctuations: Fluctuations): Promise<Products> {
  const size = fluctuations.frames;
  const values = await gramMatrix(fluctuations);
  let trace = 0;
  for (let frame = 0; frame < size; frame++) trace += values[frame * (size + 1)];
  const gram = tf.tensor2d(values, [size, size]);
  return { size, trace, tensors: [gram], apply: (rows) => tf.matMul(rows, gram) };
}

/** With more frames than columns, the fluctuations themselves are smaller than their products. */
async function factoredProducts(fluctuations: Fluctuations): Promise<Products> {
  const pieces: [Tensor2D, Tensor2D][] = [];
  let trace = 0;
  await fluctuations.forEachPiece((plain, weighted) => {
    pieces.push([tf.keep(plain), tf.keep(weighted)]);
    for (const energy of tf.sum(tf.mul(plain, weighted), 1).dataSync()) trace += energy;
  });
  return {
    size: fluctuations.frames,
    trace,
    tensors: pieces.flat(),
    apply: (rows) =>
      tf.addN(pieces.map(([plain, weighted]) => tf.matMul<Tensor2D>(tf.matMul(rows, plain), weighted, false, true))),
  };
}

function allEigenvalues({ size, tensors: [gram] }: Products): Float64Array {
  return eigenvaluesSymmetric(matrix(size, size, gram.dataSync()));
}

/** An eigenvector's sign is arbitrary, so each mode's largest coefficient is made positive. */
function scaleVectors(vectors: Float32Array, energies: Float64Array, frames: number) {
  const weights = new Float32Array(energies.length * frames);
  const coefficients = new Float32Array(weights.length);
  for (const [mode, energy] of energies.entries()) {
    const vector = vectors.subarray(mode * frames, (mode + 1) * frames);
    const amplitude = Math.sign(largest(vector)) * Math.sqrt(energy);
    for (let frame = 0; frame < frames; frame++) {
      weights[mode * frames + frame] = vector[frame] / amplitude;
      coefficients[frame * energies.length + mode] = vector[frame] * amplitude;
    }
  }
  return { weights, coefficients };
}
