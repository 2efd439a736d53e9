import { tf } from '../../runtime/tensorflow.ts';
import { pointsOf } from '../../schemas/artifacts/flow.ts';
import { byName, mapValues, namesOf } from '../../schemas/fields.ts';
import type { FieldWeights, Flow, Frames } from '../../schemas/flow.ts';
import { rowsOf } from '../algebra/rows-of.ts';
import { TensorSum } from '../algebra/tensor-sum.ts';
import { valuesOf } from '../algebra/values-of.ts';
import { joined, maskedLike, sliceFrames } from '../frames.ts';
import { scoredBatches } from '../scores/tally.ts';
import { sum } from '../statistics.ts';
import type { OnProgress } from './fluctuations.ts';

// Derived fields that take no part in the ranking do not change the modes, and only have shapes in them. So an inferred
// flow is still decomposed in its coefficients, and the costly fields are then worked out once for each frame.

/** The flow's compact part if that has all the ranked fields, and otherwise the flow. */
export function rankedPart(flow: Flow, energy: FieldWeights): Flow {
  const { compactPart } = flow;
  const isEnough = compactPart && Object.keys(energy).every((name) => namesOf(compactPart.fields).includes(name));
  return isEnough ? compactPart : flow;
}

/** Adds the fields that the `known` shapes lack, as Σ weight·fluctuation for (row, frame) weights. */
export async function withDerivedShapes(
  flow: Flow,
  known: Frames,
  weights: Float32Array,
  onProgress?: OnProgress,
): Promise<Frames> {
  const [frames, points] = [flow.t.length, pointsOf(flow.grid)];
  // Weights that add up to zero take off the mean. Taking off the first frame keeps a large one out of the sums.
  const rows = Array.from({ length: weights.length / frames }, (_, row) =>
    centred(weights.subarray(row * frames, (row + 1) * frames)),
  );
  const lacking = namesOf(flow.fields).filter((name) => !(name in known));
  const [first, sums] = [await flow.read(0, 1, lacking), byName(lacking, () => new TensorSum())];
  for (const [start, count] of scoredBatches(flow)) {
    const batch = await flow.read(start, count, lacking);
    const own = joined(rows.map((row) => row.subarray(start, start + count)));
    tf.tidy(() => {
      for (const name of lacking)
        sums[name].add(tf.matMul(rowsOf(own, count), rowsOf(batch[name], points).sub(first[name])));
    });
    onProgress?.(Math.round((points * (start + count)) / frames), points);
  }
  return { ...known, ...mapValues(sums, (own) => own.take()) };
}

/** For each of the shapes, its inner product with each frame's fluctuation. */
export async function productsWith(shapes: Frames, flow: Flow, energy: FieldWeights): Promise<Float32Array[]> {
  const [names, frames, points] = [Object.keys(energy), flow.t.length, pointsOf(flow.grid)];
  const mask = sliceFrames(shapes, points, 0);
  const valid = (fields: Frames): Frames =>
    maskedLike(
      byName(names, (name) => fields[name].slice()),
      mask,
      0,
    );
  const [own, first] = [valid(shapes), valid(await flow.read(0, 1, names))];
  const rows = Array.from({ length: own[names[0]].length / points }, () => new Float32Array(frames));
  for (const [start, count] of scoredBatches(flow)) {
    const batch = valid(await flow.read(start, count, names));
    const ofField = (name: string) =>
      tf.matMul(rowsOf(own[name], points), rowsOf(batch[name], points).sub(first[name]), false, true).mul(energy[name]);
    const products = valuesOf(() => tf.addN(names.map(ofField)));
    for (const [at, row] of rows.entries()) row.set(products.subarray(at * count, (at + 1) * count), start);
  }
  return rows.map(centred);
}

function centred(row: Float32Array): Float32Array {
  const mean = sum(row) / row.length;
  return row.map((value) => value - mean);
}
