import type { Range } from '../../schemas/artifacts/dataset.ts';
import type { EstimatorMeta } from '../../schemas/artifacts/estimator.ts';
import type { PressureMeta } from '../../schemas/artifacts/pressure.ts';
import { InputError } from '../../schemas/errors.ts';
import { rounded } from '../data/wording.ts';

const SAME_RATE = 1e-3;
/** Interpolation can stand in for a slightly slower record, and no more. */
const LEAST_SHARE = 0.95;

type Trained = Pick<EstimatorMeta, 'sensors' | 'window'>;

/** A record's rate over the rate that the window is counted in. Refuses a record that cannot fill the window. */
export function speedUpOf({ sensors, window }: Trained, { rateHz }: Pick<PressureMeta, 'rateHz'>): number {
  if (window.before + window.after === 0 || (rateHz === undefined && sensors.rateHz === undefined)) return 1;
  if (rateHz === undefined || sensors.rateHz === undefined) {
    throw new InputError(
      'The estimator reads a history of the pressure, so the rates of its training record and of this one must be ' +
        `compared. Set \`rateHz\` on ${rateHz === undefined ? 'this one' : 'the training record'}.`,
    );
  }
  const speedUp = rateHz / sensors.rateHz;
  if (speedUp * window.stride >= LEAST_SHARE) return Math.abs(speedUp - 1) < SAME_RATE ? 1 : speedUp;
  throw new InputError(
    `The estimator reads a history at a rate of ${rounded(sensors.rateHz / window.stride, 4)} Hz, which a record at ` +
      `${rounded(rateHz, 4)} Hz cannot give. Use a faster record, or train with \`history: 0\`, which takes any rate.`,
  );
}

/** The samples of a record that have a full window round them. */
export function coveredSamples(trained: Trained, record: Pick<PressureMeta, 'rateHz' | 'samples'>): Range {
  const speedUp = speedUpOf(trained, record);
  const [before, after] = [trained.window.before, trained.window.after].map((reach) => Math.ceil(reach * speedUp));
  const count = record.samples - before - after;
  if (count > 0) return { start: before, count };
  throw new InputError(
    `The record has ${record.samples} samples, and the estimator's history needs ${before + after + 1} for one ` +
      'frame. Use a longer record, or train with a shorter `history`.',
  );
}
