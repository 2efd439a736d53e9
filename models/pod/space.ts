import type { Tensor } from '@tensorflow/tfjs-core';
import { rowsOf } from '../../analysis/algebra/rows-of.ts';
import { valuesOf } from '../../analysis/algebra/values-of.ts';
import { countValid, rootMeanSquare } from '../../analysis/statistics.ts';
import { FLOAT } from '../../runtime/binding.ts';
import { runOp, tf } from '../../runtime/tensorflow.ts';
import { mapValues } from '../../schemas/fields.ts';
import type { FieldWeights, Frames, LinearMap } from '../../schemas/flow.ts';
import type { LatentSpace } from '../latent-space.ts';

/** A gap counts as this much of a value at the mean, which keeps a mode that lies within gaps from growing wild. */
const GAP_WEIGHT = 0.003;
const TOLERANCE = 3e-4;
const MOST_ITERATIONS = 20;

/** POD modes of the training frames. */
export interface PodBasis {
  /** One frame, NaN at the points that have no estimate. */
  mean: Frames;
  /** (mode, y, x), and 0 at those points. They are orthonormal under `weights`. */
  shapes: Frames;
  weights: FieldWeights;
  /** The standard deviation of each mode's coefficient, descending. */
  deviations: Float32Array;
  /** (mode, mode): the plain inner products of the shapes, within each field. */
  grams: Frames;
}

export interface PodMap extends LinearMap, Pick<LatentSpace, 'applyMap'> {
  /** The (row, mode) coefficients that fit each frame's valid values best. */
  project(frames: Frames): Float32Array;
  dispose(): void;
}

/** All modes share one unit, so that a distance between latent vectors is a distance between fields. */
export function podSpace(basis: PodBasis): LatentSpace {
  const map = podMap(basis);
  const unit = rootMeanSquare(basis.deviations);
  return {
    size: map.size,
    map,
    encode: (frames) => map.project(frames).map((coefficient) => coefficient / unit),
    decode: (z) => z.mul(unit),
    applyMap: map.applyMap,
    fieldLoss: {
      width: map.size,
      terms: map.project,
      meanSquare: (c, terms) => c.sub(terms).div(unit).square().mean(),
    },
    dispose: map.dispose,
  };
}

/** A flow's map is never closed, so its tensors go when it does. */
const unreachable = new FinalizationRegistry<Record<string, Tensor>>((tensors) => tf.dispose(tensors));

export function podMap({ mean, shapes, weights, deviations, grams }: PodBasis): PodMap {
  const names = Object.keys(mean);
  const [size, points] = [deviations.length, mean[names[0]].length];
  const modes = mapValues(shapes, (values) => tf.keep(tf.tensor2d(values, [size, points])));
  const estimated = mapValues(mean, countValid);
  // With the modes as the left factor, the product takes half the time.
  const onModes = (fieldOf: (name: string) => Tensor): Tensor =>
    tf.addN(names.map((name) => tf.matMul(modes[name], fieldOf(name), false, true).mul(weights[name]))).transpose();
  const map: PodMap = {
    size,
    offset: mean,
    apply: (coefficients) => mapValues(modes, (shape) => valuesOf(() => tf.matMul(rowsOf(coefficients, size), shape))),
    applyMap: (c) => mapValues(modes, (shape) => tf.matMul(c, shape)),
    gram: (coefficients, given) =>
      valuesOf(() => {
        const parts = Object.entries(given).map(([name, weight]) => rowsOf(grams[name], size).mul(weight));
        return tf.matMul(rowsOf(coefficients, size), tf.addN(parts));
      }),
    project: (frames) =>
      valuesOf(() => {
        const parts = mapValues(mean, (own, name) => fluctuations(rowsOf(frames[name], points), own));
        const plain = onModes((name) => parts[name].values);
        if (names.every((name) => parts[name].known.sum(1).min().dataSync()[0] === estimated[name])) return plain;
        const trust = mapValues(parts, ({ known }) => known.maximum(GAP_WEIGHT));
        return conjugateGradients((c) => onModes((name) => tf.matMul(c, modes[name]).mul(trust[name])), plain);
      }),
    dispose: () => tf.dispose(modes),
  };
  unreachable.register(map.apply, modes);
  return map;
}

/** (row, point): frames less their mean, with 0 in the gaps, and 1 for each value that is no gap. */
function fluctuations(measured: Tensor, mean: Float32Array): Record<'values' | 'known', Tensor> {
  return tf.tidy(() => {
    const gappy = measured.sub(mean);
    const known = gappy.equal(gappy).cast('float32');
    return { values: runOp('MulNoNan', { T: FLOAT }, [gappy, known])[0], known };
  });
}

/**
 * Solves `apply(x) = target` for each row, where `apply` is symmetric, positive and, with few gaps, close to the
 * identity. Adding the residual is then as good as a last iteration, and is expected to gain as the one before did.
 */
function conjugateGradients(apply: (rows: Tensor) => Tensor, target: Tensor): Tensor {
  const dot = (a: Tensor, b: Tensor): Tensor => a.mul(b).sum(1, true).add(1e-30);
  let [solution, residual, direction] = [tf.zerosLike(target), target, target];
  const start = dot(target, target);
  let energy = start;
  for (let iteration = 0; iteration < MOST_ITERATIONS; iteration++) {
    const image = tf.tidy(() => apply(direction));
    const step = energy.div(dot(direction, image));
    solution = solution.add(direction.mul(step));
    residual = residual.sub(image.mul(step));
    const next = dot(residual, residual);
    const shrinking = next.div(energy);
    if (next.mul(shrinking).div(start.add(1e-20)).max().dataSync()[0] < TOLERANCE ** 2) break;
    direction = residual.add(direction.mul(shrinking));
    energy = next;
  }
  return solution.add(residual);
}
