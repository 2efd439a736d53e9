import { checkSameFields } from '../../analysis/grid.ts';
import { fieldMetrics, NO_BETTER_THAN_MEAN, scoreFindings } from '../../analysis/scores/score.ts';
import { openRef } from '../../artifacts/artifact.ts';
import { openDataset, refName } from '../../artifacts/kinds/dataset.ts';
import { openEstimator } from '../../artifacts/kinds/estimator.ts';
import { readBasis } from '../../artifacts/kinds/latent-files.ts';
import { writeScores } from '../../artifacts/kinds/scores.ts';
import { USE, usesOf } from '../../artifacts/kinds/seen.ts';
import { pressureFindings } from '../../models/cleaning/pressure.ts';
import { byRecording } from '../../models/data/examples.ts';
import { evaluateEstimator } from '../../models/estimator/evaluate.ts';
import { coveredSamples } from '../../models/estimator/window.ts';
import { checkRecord } from '../../models/guards/check-record.ts';
import { checkSensors, checkSpeed } from '../../models/guards/check-rig.ts';
import type { Dataset, Snapshot } from '../../schemas/dataset.ts';
import { type Finding, rounded } from '../../schemas/findings.ts';
import type { evaluate as step } from '../../schemas/steps/evaluate.ts';
import type { Activity, StepContext } from '../activity.ts';

/** A linear estimator and the baseline differ by about this much through their latent spaces alone. */
const LINEAR_TIE = 0.98;
const FEW_TRAINING_FRAMES = 100;

type Context = StepContext<typeof step>;

const activity = (async (context) => {
  const { inputs, output, report } = context;
  const trained = inputs.estimator.meta;
  checkSameFields({ 'the data': inputs.data.meta, 'the estimator': trained });
  const data = await openDataset(inputs.data);
  const heldOut = { test: await unseen(data, 'test', context), validation: await unseen(data, 'validation', context) };
  const estimator = await openEstimator(inputs.estimator);
  const evaluate = async () => {
    for (const [index, recording] of data.recordings.entries()) {
      const { name: where, record } = recording;
      report(checkSensors(trained.sensors, record).map((finding) => ({ ...finding, where })));
      coveredSamples(trained, record);
      // The score of a recording that was set aside on purpose is wanted however unlike the others it is.
      const asSeen = (finding: Finding): Finding =>
        recording.frames.train === 0 && finding.severity === 'unsafe'
          ? { ...finding, where, severity: 'doubtful', fix: undefined }
          : { ...finding, where };
      if (await wasTrainedOn(data, index, context)) continue;
      const checked = checkRecord(estimator, record);
      const repaired = pressureFindings({ ...checked, spikes: [], lostRows: [] });
      report([...checkSpeed(trained, record), ...checked.findings, ...repaired].map(asSeen));
      recording.record = checked.record;
    }
    const latent = openRef<'latent'>(inputs.estimator, 'latent');
    const basis = latent.meta.layout.form === 'convolutional' ? undefined : await readBasis(latent);
    return evaluateEstimator(data, heldOut, estimator, basis, context);
  };
  const { names, test, others, floorVarianceKept } = await evaluate().finally(estimator.dispose);
  await writeScores(output, test.fields, test.byFrame);

  const { error, interval, varianceKept, coverage } = test.summary;
  report([
    ...checkError(error, others.baselineError, data, trained.regressor.model === 'linear'),
    ...scoreFindings(test),
  ]);
  const ofRecordings = names.flatMap((name, index) =>
    name === undefined ? [] : [[name, test.errors[index]] as const],
  );
  const { grid, fields, speedMs, referenceLengthM, recordings } = data;
  const [shown] = recordings.filter(({ name }) => name === names[0]);
  const hasClock = shown.clock.pairing !== 'rows' || openRef<'flow'>(inputs.data, refName('flow', shown)).meta.timed;
  return {
    meta: {
      method: 'evaluate',
      ...{ grid, fields, timed: hasClock && names.length === 1, speedMs, referenceLengthM },
      ...test.summary,
      ...others,
      floorVarianceKept,
      ...(ofRecordings.length > 0 && { recordingErrors: Object.fromEntries(ofRecordings), shownRecording: shown.name }),
    },
    metrics: {
      error,
      ...(interval && { errorLow: interval[0], errorHigh: interval[1] }),
      ...others,
      varianceKept,
      ...(coverage !== undefined && { coverage }),
      ...fieldMetrics(test),
      ...Object.fromEntries(ofRecordings.map(([name, own]) => [`error@${name}`, own])),
    },
  };
}) satisfies Activity<typeof step>;

export default activity;

/** A split without the frames that would flatter its score. Validation frames may have served to validate. */
async function unseen(data: Dataset, split: 'test' | 'validation', context: Context): Promise<Snapshot[]> {
  const snapshots = data.splits[split];
  const uses = await usesIn(data, snapshots, context);
  const kept = snapshots.filter((_, index) => uses[index] <= (split === 'test' ? USE.none : USE.validation));
  if (kept.length === snapshots.length) return kept;
  const seen =
    `The estimator or its latent space has already seen ${snapshots.length - kept.length} of the ` +
    `${snapshots.length} ${split} frames in \`data\`, so they cannot score it`;
  const fix = 'Give `evaluate` the dataset that it was trained on, or snapshots of another run.';
  const isScorable = byRecording(data, kept).some(({ positions }) => positions.length > 1);
  context.report([
    isScorable
      ? { severity: 'doubtful', seen: `${seen} and were left out.` }
      : { severity: 'unusable', seen: `${seen}.`, fix },
  ]);
  return kept;
}

/** Judged by a few of its training snapshots. Such a recording's pressure is what the checks compare with. */
async function wasTrainedOn(data: Dataset, recording: number, context: Context): Promise<boolean> {
  const few = data.splits.train.filter((snapshot) => snapshot.recording === recording).slice(0, 8);
  return (await usesIn(data, few, context)).includes(USE.training);
}

async function usesIn(data: Dataset, snapshots: Snapshot[], { inputs }: Context): Promise<number[]> {
  const uses: number[][] = [];
  for (const { recording, flow } of byRecording(data, snapshots)) {
    uses.push(await usesOf(inputs.estimator, flow, openRef<'flow'>(inputs.data, refName('flow', recording))));
  }
  return uses.flat();
}

function checkError(error: number, baselineError: number, { splits }: Dataset, isLinear: boolean): Finding[] {
  const findings: Finding[] = [];
  if (baselineError < error * (isLinear ? LINEAR_TIE : 1)) {
    const seen = `The linear baseline wins: its test error is ${rounded(baselineError)}, and this estimator's is ${rounded(error)}.`;
    const fix = isLinear
      ? 'Both are linear, so try `train-pod` with 64 `modes`, as the baseline has.'
      : 'Use `train-pod` with `model: linear`, another `model`, or more snapshots.';
    findings.push({ severity: 'doubtful', seen, fix });
  }
  if (error < NO_BETTER_THAN_MEAN) return findings;
  const fix =
    splits.train.length < FEW_TRAINING_FRAMES
      ? `${splits.train.length} snapshots are too few to learn from, and ${splits.test.length} to score on. Hundreds are usual.`
      : 'These sensors tell little about this flow, or the pressure and the snapshots are not of one run.';
  const seen = `The error is ${rounded(error)}: the estimate is no better than the mean field.`;
  return [...findings, { severity: 'doubtful', seen, fix }];
}
