import { pickFrames } from '../../analysis/frames.ts';
import { checkSameFields } from '../../analysis/grid.ts';
import { median, sum } from '../../analysis/statistics.ts';
import { openRef } from '../../artifacts/artifact.ts';
import { writeAssimilatedFlow } from '../../artifacts/kinds/assimilated-flow.ts';
import { openFlow, writeTimes } from '../../artifacts/kinds/flow.ts';
import { readPressure } from '../../artifacts/kinds/pressure.ts';
import { USE, usesOf, writeSeen } from '../../artifacts/kinds/seen.ts';
import type { Transport } from '../../models/assimilation/carry.ts';
import {
  explainedBetween,
  fitTransport,
  leaveOut,
  meanOfValid,
  surveyResiduals,
} from '../../models/assimilation/fit.ts';
import { type Observed, usualGap } from '../../models/assimilation/flow.ts';
import { cleanRecords, uncleaned } from '../../models/cleaning/pressure.ts';
import { prepareRecording } from '../../models/data/recording.ts';
import { positionOn } from '../../models/data/resample.ts';
import { fingerprintsOf } from '../../models/data/seen.ts';
import { InputError } from '../../schemas/errors.ts';
import { mainFields, mapValues, momentPairs, namesOf } from '../../schemas/fields.ts';
import { rounded } from '../../schemas/findings.ts';
import type { assimilate } from '../../schemas/steps/assimilate.ts';
import type { Activity, StepContext } from '../activity.ts';

const LEAST_SNAPSHOTS = 4;
/** Fewer held-out snapshots cannot give an error. */
const LEAST_JUDGED = 4;
const LEAST_GAP = 1.5;

type Context = StepContext<typeof assimilate>;

const activity = (async (context) => {
  const { inputs, output, progress, warn } = context;
  const { observed, placing, pressure } = await placeSnapshots(context);
  const { estimate, snapshots, positions } = observed;
  progress({ done: 0, total: 3, unit: 'pass' });
  const survey = await surveyResiduals(observed);
  if (!(survey.error < survey.variance)) {
    throw new InputError(
      `The flow has an error of ${rounded(survey.error / survey.variance)} at these snapshots, and so is no nearer to ` +
        'them than their mean is. Infer it from the pressure that was logged during this PIV run, and check the clocks.',
    );
  }
  progress({ done: 1, total: 3, unit: 'pass' });
  const transport = await fitTransport(observed, survey);
  progress({ done: 2, total: 3, unit: 'pass' });
  const errors = await heldOutErrors(context, observed, transport, survey.variance);
  if (!errors) warn('The estimator was fitted on nearly all of these snapshots, so they cannot tell the error.');
  const visibleShare = Math.min(1, survey.error / survey.variance / (errors?.estimatorError ?? 0));
  const { byPoint, curve } = explainedBetween(observed, transport, visibleShare);

  const covered = (positions[positions.length - 1] - positions[0]) / estimate.t.length;
  const pairs = momentPairs(namesOf(estimate.fields));
  const missed = mapValues(estimate.missedMoments ?? {}, (values, pair) => {
    const [a, b] = pairs[pair].map((name) => byPoint[name].map((share) => Math.max(0, 1 - covered * share)));
    return values.map((value, point) => value * Math.sqrt(a[point] * b[point]));
  });
  const { meta } = inputs.flow;
  const resolvedShare =
    meta.resolvedShare && meta.resolvedShare + (1 - meta.resolvedShare) * covered * meanBetween(curve);

  await writeAssimilatedFlow(output, placing, transport, missed);
  await writeTimes(output, estimate.t);
  await writeSeen(output, { ...(await fingerprintsOf([snapshots])), fitted: positions.length, t: snapshots.t });
  const assimilated = errors && {
    ...errors,
    visibleShare,
    gapFrames: usualGap(observed),
    // A snapshot that is left out lies farther from help than any frame does.
    errorBetween: curve.map((share) => Math.min(errors.leftOutError, errors.estimatorError * (1 - share))),
  };
  return {
    meta: { ...meta, storage: 'assimilated', resolvedShare, assimilated },
    metrics: {
      frames: meta.frames,
      snapshots: positions.length,
      ...(assimilated && { expectedError: meanBetween(assimilated.errorBetween), ...errors }),
      memoryFrames:
        1 /
        median(transport.fading) /
        Math.min(...mainFields(meta.fields).map((name) => transport.fadingFactors[name])),
      ...(resolvedShare && { resolvedShare }),
    },
    refs: { flow: inputs.flow, snapshots: inputs.snapshots, pressure },
  };
}) satisfies Activity<typeof assimilate>;

export default activity;

/** Of values at even steps from one snapshot to the next, without those at the snapshots. */
function meanBetween(curve: number[]): number {
  return sum(curve.slice(1, -1)) / (curve.length - 2);
}

/** Cleans the snapshots and finds their places among the flow's frames, as `normalize` does in the pressure record. */
async function placeSnapshots({ settings, inputs, report }: Context) {
  const { meta, refs } = inputs.flow;
  if (!refs.latent) {
    throw new InputError(
      '`flow` must come straight from an `infer` step. Give the PIV as `snapshots`, and derive last.',
    );
  }
  const fields = inputs.snapshots.meta.fields.filter(({ name }) => namesOf(meta.fields).includes(name));
  checkSameFields({ 'the flow': meta, 'the PIV': { ...inputs.snapshots.meta, fields } });
  const pressure = openRef<'pressure'>(inputs.flow, 'pressure');
  const [estimate, record] = [await openFlow(inputs.flow), await readPressure(pressure)];
  const measured = { ...(await openFlow(inputs.snapshots)), timed: inputs.snapshots.meta.timed };
  const cleaned = settings.clean ? cleanRecords([record])[0] : uncleaned(record);
  const prepared = await prepareRecording(measured, cleaned, { ...settings, test: 0 });
  report(prepared.findings);

  const first = Math.round(positionOn(record.t, estimate.t[0]));
  const used = prepared.snapshots.filter(({ position }) => position >= first && position <= first + meta.frames - 1);
  if (used.length < LEAST_SNAPSHOTS) {
    throw new InputError(
      `${used.length} of the snapshots fall within the flow's ${meta.frames} frames, and it takes ${LEAST_SNAPSHOTS}. ` +
        'Infer the whole record that was logged during this PIV run.',
    );
  }
  const frames = Int32Array.from(used, ({ frame }) => frame);
  const positions = Float64Array.from(used, ({ position }) => position - first);
  const t = Float64Array.from(used, (snapshot) => snapshot.t);
  const observed = { estimate, positions, snapshots: { ...pickFrames(prepared.flow, frames), t } } as Observed;
  if (usualGap(observed) >= LEAST_GAP) return { observed, placing: { ...prepared.mask, frames, positions }, pressure };
  throw new InputError(
    'The flow has a frame for each snapshot and none between them. Infer it from the fast pressure of the PIV run.',
  );
}

/** Only snapshots that the estimator has not seen can score it. Those that validated it stand in where these are few. */
async function heldOutErrors({ inputs }: Context, observed: Observed, transport: Transport, variance: number) {
  const uses = await usesOf(inputs.flow, observed.snapshots, inputs.snapshots);
  const judged = [USE.none, USE.validation]
    .map((most) => [...uses.keys()].filter((index) => uses[index] <= most))
    .find(({ length }) => length >= LEAST_JUDGED);
  if (!judged) return undefined;
  const forgetful = { ...transport, fadingFactors: mapValues(transport.fadingFactors, () => Number.POSITIVE_INFINITY) };
  const [leftOutError, estimatorError] = (await leaveOut(observed, [transport, forgetful], judged)).map(
    (errors) => meanOfValid(mainFields(observed.estimate.fields).map((name) => errors[name])) / variance,
  );
  return { leftOutError, estimatorError };
}
