import pMap from 'p-map';
import {
  type Average,
  averagesOf,
  averageWithErrors,
  type ErrorBars,
  pickCompactly,
  totalMoments,
} from '../../analysis/averages.ts';
import { bodyOf, forceCoefficients, withoutSpikes } from '../../analysis/forces.ts';
import { dot } from '../../analysis/statistics.ts';
import { vorticity, vorticityUnit } from '../../analysis/vorticity.ts';
import { openRef } from '../../artifacts/artifact.ts';
import { type Pressure, readPressure } from '../../artifacts/kinds/pressure.ts';
import { formatNumber } from '../../report/format.ts';
import { pairingOf, type StepResult } from '../../report/step-results.ts';
import { momentPairs, namesOf, unitGroups, unitOf } from '../../schemas/fields.ts';
import type { Flow } from '../../schemas/flow.ts';
import { coordinate } from '../formats/variable.ts';
import type { ExportOptions } from '../options.ts';
import { type Contents, field, fieldStack, gridCoordinates, squared } from './contents.ts';
import { placesOfSnapshots } from './dataset.ts';

type Averaged = Average & { errors?: ErrorBars };

interface NamedArray {
  name: string;
  unit?: string;
  take(averaged: Averaged): Float32Array;
}

export async function meanContents(flow: Flow, options: ExportOptions): Promise<Contents> {
  const { grid } = flow;
  const averaged = await averageWithErrors(flow);
  const fields = namedArrays(flow, options, averaged.errors !== undefined).map(({ name, unit, take }) =>
    field(name, grid, take(averaged), unit),
  );
  return { variables: [...gridCoordinates(grid), ...fields], tables: { mean: { axes: ['y', 'x'] } } };
}

/** Each of the chosen `frames` of the result goes to the nearest of `phases` evenly spaced phases. */
export async function phaseContents(
  result: StepResult<'flow'>,
  flow: Flow,
  frames: number[],
  { phases = 0, ...options }: ExportOptions,
): Promise<Contents> {
  const { grid } = flow;
  // It loads TensorFlow, which no other export of a measured flow needs.
  const { cyclePhase, phaseOfMaximum } = await import('../../analysis/cycle-phase.ts');
  const { turns, share } = await cyclePhase(flow);
  const signal = await cycleSignal(result, flow.t, frames);
  const zero = signal && phaseOfMaximum(turns, signal.values);
  const bins = Array.from({ length: phases }, (): number[] => []);
  for (const [frame, turn] of turns.entries()) bins[Math.round((turn + 1 - (zero ?? 0)) * phases) % phases].push(frame);
  const averages: Averaged[] = options.uncertainty
    ? await pMap(bins, (bin) => averageWithErrors(pickCompactly(flow, bin)), { concurrency: 1 })
    : await averagesOf(flow, bins);
  const scarce = averages.filter(({ errors }, bin) => (options.uncertainty ? !errors : bins[bin].length === 0)).length;
  const degrees = Float64Array.from(bins, (_, bin) => (360 * bin) / phases);
  const fields = namedArrays(flow, options, options.uncertainty === true).map(({ name, unit, take }) =>
    fieldStack(name, { phase: phases }, grid, (bin) => take(averages[bin]), unit),
  );
  return {
    variables: [coordinate('phase', degrees, 'degree'), ...gridCoordinates(grid), ...fields],
    tables: { phases: { axes: ['phase', 'y', 'x'] } },
    notes: [
      `The cycle holds ${formatNumber(100 * share)} % of the fluctuating energy.`,
      signal && zero !== undefined
        ? `Phase 0 is at the maximum of ${signal.name}.`
        : 'Phase 0 is arbitrary, since the run has no pressure that follows the cycle of this flow.',
      ...(scarce > 0
        ? [`${scarce} of the phases have too few frames for ${options.uncertainty ? 'error bars' : 'an average'}.`]
        : []),
    ],
  };
}

/** The lift at the frames, which gives the PIV and the estimate one zero of phase. NaN at a frame without pressure. */
async function cycleSignal(result: StepResult<'flow'>, t: Float64Array, frames: number[]) {
  const { artifact } = result;
  if (artifact.refs.pressure && artifact.meta.storage !== 'frames') {
    const record = await readPressure(openRef<'pressure'>(artifact, 'pressure'));
    const samples = new Map(Array.from(record.t, (time, sample) => [time, sample]));
    return signalAt(
      record,
      t.map((time) => samples.get(time) ?? Number.NaN),
    );
  }
  const pairing = pairingOf(result);
  if (!pairing) return undefined;
  const places = await placesOfSnapshots(pairing.data.artifact, pairing.member);
  const positions = Float64Array.from(frames, (frame) => places.get(frame) ?? Number.NaN);
  return signalAt(await readPressure(pairing.pressure.artifact), positions);
}

/** Taps are mostly numbered round the body, so where their places are unknown, half of them less the rest acts like lift. */
function signalAt(record: Pressure, positions: Float64Array): { name: string; values: Float64Array } {
  const body = bodyOf(record);
  const width = record.channels.length;
  const signs = record.channels.map((_, channel) => (channel < width / 2 ? 1 : -1));
  const series = body
    ? forceCoefficients(withoutSpikes(record), body).cl
    : record.t.map((_, sample) => dot(signs, record.cp.subarray(sample * width, (sample + 1) * width)));
  const values = positions.map((position) => {
    const [before, after] = [Math.floor(position), Math.ceil(position)];
    return series[before] + (position - before) * (series[after] - series[before]);
  });
  return { name: body ? 'the lift' : 'the first half of the pressure channels less the second half', values };
}

function namedArrays(flow: Flow, options: ExportOptions, hasErrors: boolean): NamedArray[] {
  const { grid, fields, missedMoments: missed } = flow;
  const names = namesOf(fields);
  const means = fields.map(({ name, unit }): NamedArray => ({ name, unit, take: ({ mean }) => mean[name] }));
  const curl: NamedArray = { name: 'vorticity', unit: vorticityUnit(grid), take: ({ mean }) => vorticity(mean, grid) };
  const pairs = Object.entries(momentPairs(names)).map(([name, [a]]) => ({ name, unit: squared(unitOf(fields, a)) }));
  const suffix = missed ? '_resolved' : '';
  const own = pairs.map(
    ({ name, unit }): NamedArray => ({ name: name + suffix, unit, take: ({ moments }) => moments[name] }),
  );
  const totals = pairs.map(
    ({ name, unit }): NamedArray => ({
      name,
      unit,
      take: ({ moments }) => totalMoments(flow, moments)[name],
    }),
  );
  const counts = unitGroups(names).map(
    ([name], group): NamedArray => ({
      name: group === 0 ? 'count' : `count_${name}`,
      take: ({ count }) => count[name],
    }),
  );
  // A phase with too few frames has no error bars.
  const bars = [...means, ...own].map(
    ({ name, unit, take }): NamedArray => ({
      name: `${name}_ci95`,
      unit,
      take: (averaged) =>
        averaged.errors ? take({ ...averaged, ...averaged.errors }) : take(averaged).map(() => Number.NaN),
    }),
  );
  return [
    ...means,
    ...(options.vorticity ? [curl] : []),
    ...totals,
    ...counts,
    ...(missed ? own : []),
    ...(hasErrors ? bars : []),
  ];
}
