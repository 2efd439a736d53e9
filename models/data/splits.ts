import type { DatasetMeta } from '../../schemas/artifacts/dataset.ts';
import { InputError } from '../../schemas/errors.ts';

const LEAST_TRAINING_FRAMES = 4;
/** A variance needs two. */
const LEAST_HELD_OUT = 2;

/** In time order, because neighbouring frames are alike and a random split would flatter every score. */
export function splitFrames(frames: number, shares: { validation: number; test: number }): DatasetMeta['splits'] {
  const [validation, test] = [shares.validation, shares.test].map((share) =>
    Math.max(LEAST_HELD_OUT, Math.round(share * frames)),
  );
  const train = frames - validation - test;
  if (train < LEAST_TRAINING_FRAMES) {
    throw new InputError(
      `Of ${frames} snapshots, ${validation} are for validation and ${test} for the test, which leaves fewer than ` +
        `${LEAST_TRAINING_FRAMES} to train on. Give more snapshots (hundreds are usual), or lower \`validation\` and \`test\`.`,
    );
  }
  return {
    train: { start: 0, count: train },
    validation: { start: train, count: validation },
    test: { start: train + validation, count: test },
  };
}
