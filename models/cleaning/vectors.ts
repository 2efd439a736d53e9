import { eachFrame, pickFrames } from '../../analysis/frames.ts';
import { neighbourhoodSums, neighboursOf } from '../../analysis/grid.ts';
import { countValid, quantile, scatteredIndices, sum } from '../../analysis/statistics.ts';
import { type Grid, pointsOf } from '../../schemas/artifacts/flow.ts';
import type { Mask } from '../../schemas/dataset.ts';
import { mapValues, namesOf, unitGroups } from '../../schemas/fields.ts';
import type { Flow, Frames } from '../../schemas/flow.ts';

const SAMPLE_FRAMES = 41;
/** The deviation of a normal distribution over its median absolute deviation. */
const MEDIAN_TO_DEVIATION = 1.4826;
/** The busy part of a field is this share up among its points' spreads. */
const BUSY_SHARE = 0.9;
/**
 * A value is spurious when it lies further from its neighbours' median than these multiples of: the neighbours' own
 * scatter, the point's spread in time, and the spread in the busy part. The first alone is the normalised median test
 * (Westerweel and Scarano 2005), which also hits good vectors in thin shear layers.
 */
const SPURIOUS = { scatter: 2, spread: 0.6, busy: 0.4 };
/** Of the spread in the busy part. Neighbours that scatter more are spurious themselves. */
const MOST_SCATTER = 1;
/** So far from the point's own median, a value is wrong whatever its neighbours say, as in a patch of fill values. */
const ABSURD = { spread: 5, busy: 4 };
/** A value this far from the point's median is unusual, and a snapshot with this share of them is a missed pulse. */
const UNUSUAL = { spread: 3, busy: 0.3, share: 0.35 };
/** Of the usual number of valid values. */
const LEAST_VALID = 0.25;

/** One frame each, found robustly from a sample of the snapshots. */
export interface Usual {
  centre: Frames;
  spread: Frames;
}

export interface CleanedVectors {
  mask: Mask;
  /** Of the valid values in the snapshots that are kept. */
  spuriousShare: number;
  /** The snapshots that hold too little of the flow to be used. */
  missed: number[];
}

/** From the first `frames` snapshots. */
export async function usualIn(flow: Flow, frames: number): Promise<Usual> {
  const sample = pickFrames(flow, scatteredIndices(frames, SAMPLE_FRAMES));
  const [all, points] = [await sample.read(0, sample.t.length), pointsOf(flow.grid)];
  const column = new Float32Array(sample.t.length);
  const medians = (values: Float32Array, about?: Float32Array): Float32Array =>
    new Float32Array(points).map((_, point) => {
      let count = 0;
      for (let at = point; at < values.length; at += points) {
        if (!Number.isNaN(values[at])) column[count++] = about ? Math.abs(values[at] - about[point]) : values[at];
      }
      return middleOf(column, count);
    });
  const centre = mapValues(all, (values) => medians(values));
  const spread = mapValues(all, (values, name) =>
    medians(values, centre[name]).map((size) => MEDIAN_TO_DEVIATION * size || 0),
  );
  return { centre, spread };
}

/** Finds spurious values and missed pulses. Without `usual`, it finds only the snapshots that are nearly empty. */
export async function cleanVectors(flow: Flow, usual?: Usual): Promise<CleanedVectors> {
  const [names, points] = [namesOf(flow.fields), pointsOf(flow.grid)];
  const groups = unitGroups(names);
  const tests = usual && mapValues(usual.centre, (_, name) => fieldTest(flow.grid, usual, name, groups));
  const found: { valid: number; places: number[] }[] = [];
  for await (const frame of eachFrame(flow)) {
    const verdicts = mapValues(tests ?? {}, (test, name) => test(frame[name]));
    // The components of a vector come from one correlation peak, so they are wrong together.
    const places = (tests ? groups : []).flatMap((group) => {
      const wrong = [...new Set(group.flatMap((name) => verdicts[name].spurious))];
      return group.flatMap((name) => wrong.map((point) => names.indexOf(name) * points + point));
    });
    const isMissed = tests && groups[0].some((name) => verdicts[name].isMissed);
    const valid = isMissed ? 0 : sum(names.map((name) => verdicts[name]?.valid ?? countValid(frame[name])));
    found.push({ valid, places: isMissed ? [] : places });
  }
  const enough =
    LEAST_VALID *
    quantile(
      found.map(({ valid }) => valid),
      0.9,
    );
  const isKept = ({ valid, places }: (typeof found)[number]): boolean => valid - places.length > enough;
  const starts = new Int32Array(found.length + 1);
  for (const [frame, { places }] of found.entries()) starts[frame + 1] = starts[frame] + places.length;
  const places = new Int32Array(starts[found.length]);
  for (const [frame, own] of found.entries()) places.set(own.places, starts[frame]);
  const kept = found.filter(isKept);
  return {
    mask: { starts, places },
    spuriousShare: sum(kept.map((own) => own.places.length)) / sum(kept.map(({ valid }) => valid)) || 0,
    missed: [...found.keys()].filter((frame) => !isKept(found[frame])),
  };
}

function fieldTest(grid: Grid, usual: Usual, name: string, groups: string[][]) {
  const centre = usual.centre[name];
  // A few snapshots give a point's spread only roughly, so it is averaged with its neighbours'.
  const measured = neighbourhoodSums(
    centre.map((value) => Number(!Number.isNaN(value))),
    grid,
  );
  const spread = neighbourhoodSums(usual.spread[name], grid).map((total, point) => total / measured[point]);
  const alike = groups.find((group) => group.includes(name)) ?? [];
  // A field that hardly ever moves gives no scale to judge by.
  const busy =
    Math.max(...alike.map((other) => quantile(usual.spread[other].filter(Boolean), BUSY_SHARE) ?? 0)) || Infinity;
  const [width, points] = [grid.x.length, centre.length];
  const [unusualFrom, allowed] = [UNUSUAL, SPURIOUS].map((times) =>
    Float64Array.from(spread, (own) => times.spread * own + times.busy * busy),
  );
  // A row of NaN above and below spares the loops any test for the edge.
  const padded = new Float32Array(points + 2 * width).fill(Number.NaN);
  const [fluctuations, near, neighbours] = [padded.subarray(width, -width), new Float32Array(8), new Int32Array(8)];
  const failsMedianTest = (point: number): boolean => {
    let count = 0;
    for (let at = neighboursOf(point, grid, neighbours) - 1; at >= 0; at--) {
      if (!Number.isNaN(fluctuations[neighbours[at]])) near[count++] = fluctuations[neighbours[at]];
    }
    const middle = middleOf(near, count);
    for (let at = 0; at < count; at++) near[at] = Math.abs(near[at] - middle);
    middleOf(near, count);
    // The fourth of eight is their median. At an edge it is a larger one, since the neighbours then lie to one side.
    const scatter = Math.min(near[Math.min(3, count - 1)], MOST_SCATTER * busy);
    return count >= 3 && Math.abs(fluctuations[point] - middle) > SPURIOUS.scatter * scatter + allowed[point];
  };
  return (values: Float32Array): { spurious: number[]; valid: number; isMissed: boolean } => {
    const { unusual, valid } = subtractCentre(values, centre, unusualFrom, fluctuations);
    // No flow is both unusual and exactly flat, but a patch that was filled in is.
    const isFlat = (point: number) => [-1, 1, -width, width].every((step) => values[point + step] === values[point]);
    const fills = new Set(unusual.filter(isFlat).map((point) => values[point]));
    const spurious = (fills.size > 0 ? [...values.keys()] : unusual).filter(
      (point) =>
        Math.abs(fluctuations[point]) > ABSURD.spread * spread[point] + ABSURD.busy * busy || fills.has(values[point]),
    );
    for (const point of spurious) fluctuations[point] = Number.NaN;
    let suspects = unlikeNeighbours(padded, width, allowed);
    // Spurious vectors come in clusters, whose outer ones hide the inner ones until they are gone.
    for (let failed = [-1]; failed.length > 0; ) {
      failed = suspects.filter(failsMedianTest);
      for (const point of failed) fluctuations[point] = Number.NaN;
      for (const point of failed) spurious.push(point);
      suspects = suspects.filter((point) => !Number.isNaN(fluctuations[point]));
    }
    return { spurious, valid, isMissed: unusual.length > UNUSUAL.share * valid };
  };
}

/** Writes the fluctuations `into`, lists the points at which they pass `limits`, and counts the valid ones. */
function subtractCentre(values: Float32Array, centre: Float32Array, limits: Float64Array, into: Float32Array) {
  const unusual: number[] = [];
  let valid = values.length;
  for (let point = 0; point < values.length; point++) {
    const fluctuation = Math.fround(values[point] - centre[point]);
    into[point] = fluctuation;
    if (Math.abs(fluctuation) > limits[point]) unusual.push(point);
    else if (Number.isNaN(fluctuation)) valid--;
  }
  return { unusual, valid };
}

/** The valid points that are worth a median test, since they do not lie close to the mean of three or four beside them. */
function unlikeNeighbours(padded: Float32Array, width: number, allowed: Float64Array): number[] {
  const suspects: number[] = [];
  for (let point = 0, at = width; point < allowed.length; point++, at++) {
    const left = padded[at - 1];
    const right = padded[at + 1];
    const below = padded[at - width];
    const above = padded[at + width];
    const limit = allowed[point] / 2;
    if (Math.abs(padded[at] - (left + right + below + above) / 4) < limit || Number.isNaN(padded[at])) continue;
    const valid = 4 - +Number.isNaN(left) - +Number.isNaN(right) - +Number.isNaN(below) - +Number.isNaN(above);
    const mean = ((left || 0) + (right || 0) + (below || 0) + (above || 0)) / valid;
    if (!(valid === 3 && Math.abs(padded[at] - mean) < limit)) suspects.push(point);
  }
  return suspects;
}

/** The median of the first `count` values, which it sorts. NaN of none. */
function middleOf(values: Float32Array, count: number): number {
  for (let next = 1; next < count; next++) {
    const value = values[next];
    let at = next;
    for (; at > 0 && values[at - 1] > value; at--) values[at] = values[at - 1];
    values[at] = value;
  }
  return (values[(count - 1) >> 1] + values[count >> 1]) / 2;
}
