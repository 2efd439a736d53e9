import pMap from 'p-map';
import { pointsOf } from '../schemas/artifacts/flow.ts';
import { byName, mapValues, momentPairs, namesOf } from '../schemas/fields.ts';
import type { Flow, Frames } from '../schemas/flow.ts';
import type { CompactFlow } from './compact-averages.ts';
import { batchesOf, expand, meanCoefficients, pickFrames } from './frames.ts';
import { MomentSums } from './statistics.ts';

/** One frame each: per point, over its valid values, and NaN where there is none. */
export interface Average {
  /** By field. */
  count: Frames;
  mean: Frames;
  /** By the names of `momentPairs`: about the mean, with the count as the divisor. */
  moments: Frames;
}

/** Half the width of the 95 % interval of each mean and each moment. */
export type ErrorBars = Pick<Average, 'mean' | 'moments'>;

const BLOCKS = 10;
/** The two-sided 95 % points of Student's t, by the degrees of freedom. */
const STUDENT_T = [Number.NaN, 12.706, 4.303, 3.182, 2.776, 2.571, 2.447, 2.365, 2.306, 2.262];
/** The work on the coefficients' covariance grows with the square of their number. */
const MOST_COEFFICIENTS = 1024;

/** The mean of each field, and the Reynolds stresses or the variance about it. */
export async function average(flow: Flow): Promise<Average> {
  return (await averagesOf(flow, [Array.from(flow.t.keys())]))[0];
}

/** One for each of the groups that the frames fall into, each ascending. */
export async function averagesOf(flow: Flow, groups: number[][]): Promise<Average[]> {
  const parts = groups.map((frames) => pickCompactly(flow, frames));
  // It loads TensorFlow, which the average of a measured flow does without.
  if (compactForm(flow, groups.length))
    return (await import('./compact-averages.ts')).compactAverages(parts as CompactFlow[]);
  return pMap(parts, averageFrames, { concurrency: 1 });
}

/** The mean alone, for which a compact flow is averaged before it is expanded. */
export async function meanOf(flow: Flow): Promise<Frames> {
  if (!flow.linear) return (await average(flow)).mean;
  return expand(flow.linear.map, await meanCoefficients(flow.linear, flow.t.length));
}

/**
 * The average with the error that comes of having only these frames. Neighbouring frames may be correlated, so the
 * scatter is taken between ten consecutive blocks of the record. Fewer than twenty frames give no error bars.
 */
export async function averageWithErrors(flow: Flow): Promise<Average & { errors?: ErrorBars }> {
  const frames = Array.from(flow.t.keys());
  if (frames.length < 2 * BLOCKS) return average(flow);
  const edge = (block: number): number => Math.round((block * frames.length) / BLOCKS);
  const blocks = await averagesOf(
    flow,
    Array.from({ length: BLOCKS }, (_, block) => frames.slice(edge(block), edge(block + 1))),
  );
  const names = namesOf(flow.fields);
  const countsOf = (name: string): Float32Array[] => blocks.map(({ count }) => count[name]);
  const means = byName(names, (name) => pooled(countsOf(name), (block, point) => blocks[block].mean[name][point]));
  const moments = mapValues(momentPairs(names), ([a, b], name) => {
    const [own, first, second] = [
      blocks.map(({ moments }) => moments[name]),
      ...[a, b].map((field) => blocks.map(({ mean }) => mean[field])),
    ];
    const [meanA, meanB] = [means[a].value, means[b].value];
    return pooled(
      countsOf(a),
      (block, point) =>
        own[block][point] + (first[block][point] - meanA[point]) * (second[block][point] - meanB[point]),
    );
  });
  return {
    count: mapValues(means, ({ count }) => count),
    mean: mapValues(means, ({ value }) => value),
    moments: mapValues(moments, ({ value }) => value),
    errors: { mean: mapValues(means, ({ error }) => error), moments: mapValues(moments, ({ error }) => error) },
  };
}

/** An inferred flow's own moments plus what the estimator misses, where that is known. */
export function totalMoments({ missedMoments }: Flow, moments: Frames): Frames {
  if (!missedMoments) return moments;
  return mapValues(moments, (values, name) => values.map((value, point) => value + missedMoments[name][point]));
}

/** As `pickFrames`, but a flow of coefficients stays one. */
export function pickCompactly(flow: Flow, frames: ArrayLike<number>): Flow {
  const { linear } = flow;
  if (!linear) return pickFrames(flow, frames);
  const rows = pickFrames(
    { ...flow, read: async (start, count) => ({ c: await linear.coefficients(start, count) }) },
    frames,
  );
  return {
    ...pickFrames(flow, frames),
    linear: { map: linear.map, coefficients: async (start, count) => (await rows.read(start, count)).c },
  };
}

/** A flow's coefficients, where they are so few that expanding each so many `times` is quicker than expanding the frames. */
export function compactForm({ linear, t }: Flow, times = 1): Flow['linear'] {
  return linear && linear.map.size < Math.min(t.length / times, MOST_COEFFICIENTS) ? linear : undefined;
}

async function averageFrames({ grid, fields, t, read }: Flow): Promise<Average> {
  const names = namesOf(fields);
  const pairs = momentPairs(names);
  const sums = mapValues(pairs, () => new MomentSums(pointsOf(grid)));
  for (const [start, count] of batchesOf(t.length, pointsOf(grid))) {
    const batch = await read(start, count);
    for (const [name, [a, b]] of Object.entries(pairs)) sums[name].add(batch[a], batch[b]);
  }
  const ofField = (name: string): MomentSums => sums[varianceName(name)];
  return {
    count: byName(names, (name) => Float32Array.from(ofField(name).counts)),
    mean: byName(names, (name) => ofField(name).mean()),
    moments: mapValues(pairs, ([a, b], name) => (a === b ? sums[name].variance() : sums[name].covariance())),
  };
}

function varianceName(field: string): string {
  return Object.keys(momentPairs([field]))[0];
}

/** At each point, the mean of the blocks' values, weighted by their counts, and its error from their scatter. */
function pooled(counts: Float32Array[], valueAt: (block: number, point: number) => number) {
  const [count, value, error] = [0, 1, 2].map(() => new Float32Array(counts[0].length));
  for (let point = 0; point < count.length; point++) {
    let blocks = 0;
    let weight = 0;
    let total = 0;
    let squares = 0;
    for (let block = 0; block < counts.length; block++) {
      if (counts[block][point] === 0) continue;
      blocks++;
      weight += counts[block][point];
      total += counts[block][point] * valueAt(block, point);
    }
    for (let block = 0; block < counts.length; block++) {
      if (counts[block][point] > 0) squares += (counts[block][point] * (valueAt(block, point) - total / weight)) ** 2;
    }
    count[point] = weight;
    value[point] = total / weight;
    error[point] = (STUDENT_T[blocks - 1] * Math.sqrt((squares * blocks) / (blocks - 1))) / weight;
  }
  return { count, value, error };
}
