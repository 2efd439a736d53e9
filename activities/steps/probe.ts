import { setImmediate as nextTurn } from 'node:timers/promises';
import { bandsAt, type Probe, probeAt, seriesAt, valuesAt } from '../../analysis/probes.ts';
import { evenRateHz } from '../../analysis/spectra/clock.ts';
import { confidenceFactors } from '../../analysis/spectra/confidence.ts';
import { densities } from '../../analysis/spectra/density.ts';
import { effectiveBlocks, planWelch, suitedBlockSize } from '../../analysis/spectra/welch.ts';
import { least, MomentSums, sum } from '../../analysis/statistics.ts';
import { openFlow } from '../../artifacts/kinds/flow.ts';
import { writeProbes } from '../../artifacts/kinds/probes.ts';
import { InputError } from '../../schemas/errors.ts';
import { byName, mainFields, mapValues, momentPairs, namesOf } from '../../schemas/fields.ts';
import { type Finding, rounded } from '../../schemas/findings.ts';
import type { Flow, Frames } from '../../schemas/flow.ts';
import type { probe } from '../../schemas/steps/probe.ts';
import { strouhal } from '../../schemas/strouhal.ts';
import type { Activity } from '../activity.ts';

const MOST_VALUES = 1 << 26;
const LEAST_BLOCK = 8;
const MOST_BRIDGED = 0.05;

const activity = (async ({ settings, inputs, output, signal, progress, report, warn }) => {
  const { grid, fields, frames, timed, storage, resolvedShare, speedMs, referenceLengthM } = inputs.flow.meta;
  const { points, blockSize = Math.max(LEAST_BLOCK, suitedBlockSize(frames)) } = settings;
  const probes = points.map((point) => probeAt(point, grid));
  const most = Math.floor(MOST_VALUES / (frames * fields.length));
  if (points.length > most) throw new InputError(`A flow this long takes at most ${most} points. List fewer.`);
  if (settings.blockSize && blockSize > frames) {
    throw new InputError(`\`blockSize\` is ${blockSize}, and the flow has only ${frames} frames. Lower it.`);
  }

  const flow = await openFlow(inputs.flow);
  const series = byName(namesOf(fields), () => new Float32Array(frames * points.length));
  let done = 0;
  for await (const batch of seriesAt(flow, probes)) {
    for (const [name, values] of Object.entries(series)) values.set(batch[name], done * points.length);
    done += batch[fields[0].name].length / points.length;
    progress({ done, total: frames, unit: 'frame' });
    await nextTurn();
    signal.throwIfAborted();
  }
  const sums = mapValues(series, (values) => new MomentSums(points.length).add(values));
  report(gapFindings(sums, points, frames));

  const rateHz = timed && frames >= blockSize ? evenRateHz(flow.t) : undefined;
  const welch = rateHz ? planWelch(frames, rateHz, blockSize, blockSize / 2) : undefined;
  if (!welch) warn(`Spectra need a clock and at least ${blockSize} evenly spaced frames, so they are left out.`);
  const spectra = welch ? mapValues(series, (values) => densities(values, points.length, welch)) : {};
  const frequency = welch?.frequency ?? new Float64Array();
  const bands = await bandsAt(flow, probes);
  await writeProbes(output, { series, bands }, { t: flow.t, frequency, spectra, shares: sharesAt(flow, probes, sums) });

  const scales = { speedMs, referenceLengthM };
  const energyAt = (bin: number): number =>
    sum(mainFields(fields).map((name) => sum(spectra[name].subarray(bin * points.length, (bin + 1) * points.length))));
  const peakHz = frequency[least([...frequency.keys()].slice(1), (bin) => -energyAt(bin))];
  const peakStrouhal = strouhal(peakHz, scales);
  const independent = welch && effectiveBlocks(welch);
  return {
    meta: {
      points,
      lengthUnit: grid.lengthUnit,
      fields,
      frames,
      timed,
      isInferred: storage !== 'frames',
      resolvedShare,
      ...scales,
      ...(independent && {
        spectra: {
          blockSize,
          blocks: welch.blocks,
          effectiveBlocks: independent,
          confidence: confidenceFactors(independent),
        },
      }),
    },
    chosen: welch && { blockSize },
    metrics: {
      frames,
      ...(welch && { peakHz, resolutionHz: frequency[1] }),
      ...(peakStrouhal && { peakStrouhal }),
      ...(resolvedShare && { resolvedShare }),
    },
  };
}) satisfies Activity<typeof probe>;

export default activity;

function gapFindings(sums: Record<string, MomentSums>, points: number[][], frames: number): Finding[] {
  return points.flatMap(([x, y], point): Finding[] => {
    const missing = mapValues(sums, ({ counts }) => 1 - counts[point] / frames);
    if (Object.values(missing).every((share) => share === 1)) {
      const seen = `The flow is never valid at [${x}, ${y}], or at a grid point next to it.`;
      return [{ severity: 'unusable', seen, fix: 'Move that point away from the mask.' }];
    }
    const worst = least(Object.keys(missing), (name) => -missing[name]);
    const seen =
      `At [${x}, ${y}], ${worst} is missing in ${rounded(100 * missing[worst], 2)} % of the frames. ` +
      'Its spectrum bridges the gaps, which lowers the high frequencies.';
    return missing[worst] > MOST_BRIDGED ? [{ severity: 'doubtful', seen }] : [];
  });
}

/** For an inferred flow: how much of the true variance it holds at each probe. */
function sharesAt({ grid, missedMoments, derived }: Flow, probes: Probe[], sums: Record<string, MomentSums>): Frames {
  if (!missedMoments) return {};
  const missed = valuesAt(missedMoments, probes, grid);
  return byName(
    Object.keys(sums).filter((name) => !derived?.includes(name)),
    (name) => {
      const rest = missed[Object.keys(momentPairs([name]))[0]];
      return sums[name].variance().map((own, probe) => own / (own + rest[probe]));
    },
  );
}
