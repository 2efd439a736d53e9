import { expand, joined, maskedLike, sliceFrames } from '../../analysis/frames.ts';
import { neighbourhoodSums, neighboursOf } from '../../analysis/grid.ts';
import { scoredBatches } from '../../analysis/scores/tally.ts';
import { MomentSums, quantile, scatteredIndices, sum } from '../../analysis/statistics.ts';
import { type Grid, pointsOf } from '../../schemas/artifacts/flow.ts';
import type { Dataset } from '../../schemas/dataset.ts';
import { byName, mainFields, mapValues, momentPairs, namesOf } from '../../schemas/fields.ts';
import type { Frames } from '../../schemas/flow.ts';
import { standIn } from '../cleaning/tap-covariance.ts';
import { byRecording, measuredExamples } from '../data/examples.ts';
import { lagsOf } from '../data/resample.ts';
import { atSpeed, speedRatio } from '../data/speed.ts';
import { decodeRows } from '../latent-space.ts';
import { difficulties, fitDifficulty } from './difficulty.ts';
import { type Estimator, unreadTaps } from './estimator.ts';

const COVERAGE = 0.9;
/** That share of a normal distribution lies within this many deviations. */
const NORMAL_DEVIATIONS = 1.645;
const MOST_RATIOS = 1 << 19;
const SAMPLE_WINDOWS = 64;

/** What the validation frames tell of an estimator. Each field is one frame at the reference speed. */
export interface Calibration {
  /** Half the width of the 90 % band round an estimate whose difficulty is 1. */
  band: Frames;
  /** The rule that `difficulties` takes. */
  difficultyRule?: Float32Array;
  /** By `momentPairs`: what the flow's second moments have beyond the estimate's. */
  missedMoments?: Frames;
  /** (row, lag, channel): some of their pressure, on which the loss of any taps can be tried. */
  windows?: Float32Array;
}

/** Squared errors and how many there are, summed over each point and its neighbours. */
type Pooled = Record<'squares' | 'counts', Float32Array>;

export async function calibrate(data: Dataset, estimator: Estimator): Promise<Calibration & { resolvedShare: number }> {
  const [names, points] = [namesOf(data.fields), pointsOf(data.grid)];
  const pairs = momentPairs(names);
  const ofPairs = () => mapValues(pairs, () => new MomentSums(points));
  const [ofErrors, ofEstimates] = [ofPairs(), ofPairs()];
  const both = byName(names, () => new MomentSums(points));
  for await (const { estimate, truth, error } of validationBatches(data, estimator)) {
    for (const name of names) both[name].add(estimate[name], truth[name]);
    for (const [pair, [a, b]] of Object.entries(pairs)) {
      ofErrors[pair].add(error[a], error[b]);
      ofEstimates[pair].add(estimate[a], estimate[b]);
    }
  }
  const total = (fields: string[], part: (sums: MomentSums) => Float32Array): number =>
    sum(fields.map((name) => part(both[name]).reduce((all, value) => all + (value || 0), 0)));
  // An estimate that is shrunk towards the mean also misses a part of the very pattern that it shows, and the error of
  // a noisy one is partly its own. Each is one factor for a whole field, since few frames could not tell it point by
  // point. Neither is negative, so what is missed is a stress that a flow could have.
  const factors = byName(names, (name) => {
    const resolved = total([name], (sums) => sums.variance());
    const shortfall = 2 * (total([name], (sums) => sums.covariance()) - resolved);
    const ofError = 1 + Math.min(0, shortfall) / total([name], (sums) => sums.meanSquareDifference());
    return { pattern: Math.max(0, shortfall / resolved || 0), error: Math.max(0, ofError || 0) };
  });
  const missed = mapValues(pairs, ([a, b], pair) => {
    const [pattern, error] = (['pattern', 'error'] as const).map((part) =>
      Math.sqrt(factors[a][part] * factors[b][part]),
    );
    const resolved = ofEstimates[pair].covariance();
    return ofErrors[pair].meanProduct().map((product, point) => error * product + pattern * resolved[point]);
  });
  const main = mainFields(data.fields);
  const { validation } = data.splits;
  const sample = scatteredIndices(validation.length, SAMPLE_WINDOWS).map((index) => validation[index]);
  return {
    ...(await fitBand(data, estimator, both)),
    missedMoments: missed,
    windows: measuredExamples(data, sample).windows(estimator.meta.window),
    resolvedShare: Math.min(1, total(main, (sums) => sums.variance(0)) / total(main, (sums) => sums.variance(1)) || 0),
  };
}

/** The band for a record in which the others stand in for some taps, widened by what that changes in the estimates. */
export function bandWithout(dead: number[], estimator: Estimator, { band, windows }: Calibration): Frames {
  if (dead.length === 0 || !windows) return band;
  const { meta, space, envelope } = estimator;
  const [lags, channels] = [lagsOf(meta.window), meta.sensors.channels.length];
  const [intact, replaced] = [[], dead].map((missing) => {
    const completed = standIn(windows, [...unreadTaps(meta), ...missing], envelope);
    const cp = completed.filter((_, at) => lags[Math.floor(at / channels) % lags.length] === 0);
    return expand(space.map, decodeRows(space, estimator.fromWindows(completed), cp));
  });
  return mapValues(band, (widths, name) => {
    const change = new MomentSums(widths.length).add(intact[name], replaced[name]).meanSquareDifference();
    return widths.map((width, point) => Math.sqrt(width ** 2 + NORMAL_DEVIATIONS ** 2 * change[point]));
  });
}

/**
 * The local error on the validation frames, times each frame's difficulty and the factor that brings 90 % of a field's
 * values inside. Each frame is judged by the local errors of the others, as a new frame will be.
 */
async function fitBand(data: Dataset, estimator: Estimator, both: Record<string, MomentSums>): Promise<Calibration> {
  const { grid, scale, splits } = data;
  const totals = mapValues(both, (sums): Pooled => {
    const squares = sums.meanSquareDifference().map((mean, point) => mean * sums.counts[point] || 0);
    return {
      squares: neighbourhoodSums(squares, grid),
      counts: neighbourhoodSums(Float32Array.from(sums.counts), grid),
    };
  });
  const stride = Math.ceil((pointsOf(grid) * splits.validation.length) / MOST_RATIOS);
  const ratios: Record<string, number[]>[] = [];
  for await (const { count, error } of validationBatches(data, estimator)) {
    for (let frame = 0; frame < count; frame++) {
      const [own, first] = [sliceFrames(error, pointsOf(grid), frame), ratios.length % stride];
      ratios.push(mapValues(totals, (total, name) => ratiosToOthers(own[name], total, grid, first, stride)));
    }
  }
  const cues = joined(
    byRecording(data, splits.validation).map(
      ({ recording, positions }) => estimator.latents(recording.record, positions).cues,
    ),
  );
  const meanRatios = ratios.map((own) => Object.values(own).flat()).map((all) => sum(all) / all.length);
  const difficultyRule = fitDifficulty(cues, meanRatios);
  const difficulty = difficulties(cues, difficultyRule);
  const band = mapValues(totals, ({ squares, counts }, name) => {
    const levelled = ratios.flatMap((own, frame) => own[name].map((ratio) => ratio / difficulty[frame]));
    const factor = levelled.length > 0 ? quantile(levelled, COVERAGE) : 1;
    return squares.map(
      (total, point) => factor * (counts[point] > 0 ? Math.sqrt(total / counts[point]) : scale[name][point]),
    );
  });
  return { band: maskedLike(band, estimator.space.map.offset), difficultyRule };
}

/** One frame's errors over those of the other frames, at every `stride`th point from the `first`. */
function ratiosToOthers(
  errors: Float32Array,
  { squares, counts }: Pooled,
  grid: Grid,
  first: number,
  stride: number,
): number[] {
  const [ratios, neighbours]: [number[], Int32Array] = [[], new Int32Array(8)];
  for (let point = first; point < squares.length; point += stride) {
    let [othersSquares, others] = [squares[point] - errors[point] ** 2, counts[point] - 1];
    for (let at = neighboursOf(point, grid, neighbours) - 1; at >= 0; at--) {
      if (Number.isNaN(errors[neighbours[at]])) continue;
      othersSquares -= errors[neighbours[at]] ** 2;
      others--;
    }
    const ratio = Math.abs(errors[point]) / Math.sqrt(othersSquares / others);
    if (others > 0 && Number.isFinite(ratio)) ratios.push(ratio);
  }
  return ratios;
}

/** Some frames at a time, at the reference speed. */
async function* validationBatches(data: Dataset, estimator: Estimator) {
  for (const { recording, flow, positions } of byRecording(data, data.splits.validation)) {
    const ratio = 1 / speedRatio(recording.record, data.sensors);
    for (const [start, count] of scoredBatches(flow)) {
      const estimate = atSpeed(estimator.estimate(recording.record, positions.subarray(start, start + count)), ratio);
      const truth = atSpeed(await flow.read(start, count), ratio);
      yield { count, estimate, truth, error: mapValues(truth, (values, name) => difference(values, estimate[name])) };
    }
  }
}

function difference(a: Float32Array, b: Float32Array): Float32Array {
  const values = new Float32Array(a.length);
  for (let at = 0; at < a.length; at++) values[at] = a[at] - b[at];
  return values;
}
