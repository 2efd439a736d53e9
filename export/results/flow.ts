import { pickCompactly } from '../../analysis/averages.ts';
import { vorticity, vorticityUnit } from '../../analysis/vorticity.ts';
import type { Artifact } from '../../artifacts/artifact.ts';
import { openDataset } from '../../artifacts/kinds/dataset.ts';
import { openFlow } from '../../artifacts/kinds/flow.ts';
import { keepingLast } from '../../report/quantities.ts';
import { pairingOf, type StepResult, shareNote } from '../../report/step-results.ts';
import type { Recording } from '../../schemas/dataset.ts';
import { UsageError } from '../../schemas/errors.ts';
import { kindOf } from '../../schemas/fields.ts';
import type { Flow, Frames } from '../../schemas/flow.ts';
import { type Variable, variable } from '../formats/variable.ts';
import { chosenFrames, type ExportOptions } from '../options.ts';
import { meanContents, phaseContents } from './averages.ts';
import { addsVorticity, type Contents, constants, gridCoordinates, timeCoordinates } from './contents.ts';

export async function flowContents(
  artifact: Artifact<'flow'>,
  given: ExportOptions,
  result: StepResult<'flow'>,
): Promise<Contents> {
  const { frames: total, fields, timed, resolvedShare } = artifact.meta;
  const options = { ...given, vorticity: addsVorticity(fields, given) };
  const isAverage = options.mean || options.phases !== undefined;
  const cleaned = isAverage ? await cleanedRecording(result) : undefined;
  const frames = chosenFrames(total, options).filter((frame) => !cleaned?.cleaning?.missedPulses.includes(frame));
  const flow = pickCompactly(cleaned?.flow ?? (await openFlow(artifact)), frames);
  const {
    variables,
    tables,
    notes = [],
  } = options.mean
    ? await meanContents(flow, options)
    : isAverage
      ? await phaseContents(result, flow, frames, options)
      : frameContents(flow, timed, options);
  if (cleaned) notes.push('The spurious vectors and missed pulses that `normalize` found are left out.');
  const share = shareNote(result);
  const unknown = artifact.meta.derived ? ' Of a derived field, only that part is known.' : '';
  const stresses = flow.missedMoments
    ? `Stresses and variances include the rest, except those named _resolved.${unknown}`
    : 'Its stresses are that resolved part only. Run the pipeline again to get their total.';
  return {
    variables: [...variables, ...constants({ resolvedShare })],
    tables,
    notes: share ? [...notes, isAverage ? `${share} ${stresses}` : share] : notes,
  };
}

/** A few spurious vectors outweigh all others in a stress, so an average goes without those that cleaning found. */
async function cleanedRecording(result: StepResult<'flow'>): Promise<Recording | undefined> {
  const pairing = pairingOf(result);
  const index = pairing?.data.artifact.meta.recordings.findIndex(
    ({ name, cleaning }) =>
      name === pairing.member && cleaning && cleaning.spuriousShare + cleaning.missedPulses.length > 0,
  );
  return pairing && index !== -1 ? (await openDataset(pairing.data.artifact)).recordings[index ?? 0] : undefined;
}

function frameContents(flow: Flow, timed: boolean, options: ExportOptions): Contents {
  const { grid, fields, t } = flow;
  const series = (
    name: string,
    unit: string,
    read: Flow['read'],
    take: (frames: Frames) => Float32Array,
  ): Variable => ({
    name,
    axes: ['t', 'y', 'x'],
    shape: [t.length, grid.y.length, grid.x.length],
    type: 'float32',
    unit,
    read: async (start, count) => take(await read(start, count)),
  });
  const eachField = (prefix: string, read: Flow['read']): Variable[] =>
    fields.map(({ name, unit }) => series(prefix + name, unit, read, (frames) => frames[name]));
  // Formats without attributes get the units as arrays of their own.
  const units = new Map(fields.map(({ name, unit }) => [kindOf(name).isVelocity ? 'velocity' : name, unit]));
  const read = keepingLast(flow.read);
  const variables = [
    ...timeCoordinates(t, timed),
    ...gridCoordinates(grid),
    ...eachField('', read),
    ...[['length', grid.lengthUnit], ...units].flatMap(([name, unit]) =>
      unit ? variable(`${name}Unit`, {}, [unit]) : [],
    ),
  ];
  if (flow.outOfRange) variables.push(variable('outOfRange', { t: t.length }, Float32Array.from(flow.outOfRange)));
  if (options.vorticity) {
    variables.push(series('vorticity', vorticityUnit(grid), read, (frames) => vorticity(frames, grid)));
  }
  if (options.uncertainty) {
    if (!flow.uncertainty) {
      throw new UsageError('Only an inferred flow has an uncertainty, and this one was measured. Drop --uncertainty.');
    }
    variables.push(...eachField('uncertainty_', keepingLast(flow.uncertainty)));
  }
  return { variables, tables: { vectors: { axes: ['t', 'y', 'x'] } } };
}
