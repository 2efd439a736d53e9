import type { Seen } from '../../schemas/artifacts/dataset.ts';
import { InputError } from '../../schemas/errors.ts';

/** Refuses a split whose validation or test frames helped to make `what`, since its scores would flatter. */
export function checkHeldOut(given: Seen, trained: Seen | undefined, what: string): void {
  if (given.flow !== trained?.flow) return;
  const [split, used] =
    trained.frames > given.frames
      ? ['test', trained.frames - given.frames]
      : ['validation', trained.fitted - given.fitted];
  if (used <= 0) return;
  throw new InputError(
    `The ${what} has already seen ${used} of the ${split} frames in \`data\`, so they cannot score it. ` +
      'Give `evaluate` the dataset that it was trained on, or snapshots of another run.',
  );
}
