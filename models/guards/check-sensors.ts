import type { EstimatorMeta } from '../../schemas/artifacts/estimator.ts';
import type { PressureMeta } from '../../schemas/artifacts/pressure.ts';
import { InputError } from '../../schemas/errors.ts';

/** Refuses a record whose own description differs from the training record's. */
export function checkSensors(trained: EstimatorMeta['sensors'], { channels, taps }: PressureMeta): void {
  if (channels.length !== trained.channels.length) {
    throw new InputError(
      `The record has ${channels.length} taps, and the estimator was trained on ${trained.channels.length}. ` +
        'Pick the same ones, in the same order, with `columns`.',
    );
  }
  // Columns without a header are named by their place, which says nothing about the tap.
  const isNamed = channels.some((name) => Number.isNaN(Number(name)));
  const renamed = channels.findIndex((name, column) => name !== trained.channels[column]);
  if (isNamed && renamed >= 0 && channels.every((name) => trained.channels.includes(name))) {
    throw new InputError(
      `The taps are in another order than in training: column ${renamed + 1} is "${channels[renamed]}" and was ` +
        `"${trained.channels[renamed]}". List them in the training order in \`columns\`.`,
    );
  }
  const places = trained.taps;
  if (!taps || !places) return;
  const moved = taps.findIndex(
    ({ x, y, length }, row) => Math.hypot(x - places[row].x, y - places[row].y) > length / 2,
  );
  if (moved < 0) return;
  throw new InputError(
    `The taps are in other places, or in another order, than in training: row ${moved + 1} of \`taps\` differs. ` +
      'Give the columns and the rows of `taps` in the training order.',
  );
}
