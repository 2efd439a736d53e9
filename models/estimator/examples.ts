import type { Split } from '../../schemas/artifacts/dataset.ts';
import type { Window } from '../../schemas/artifacts/estimator.ts';
import type { Dataset } from '../../schemas/dataset.ts';
import { InputError } from '../../schemas/errors.ts';
import type { Frames } from '../../schemas/flow.ts';
import { countExamples, readExamples } from '../data/examples.ts';
import { mirrorPressure } from '../data/mirror.ts';
import type { LatentSpace } from '../latent-space.ts';
import type { Supervisor } from '../network/train.ts';
import { lagsOf, windowsAt } from './window.ts';

/** A snapshot with less than this share of valid vectors, such as a missed laser pulse, says too little to learn from. */
const LEAST_VALID = 0.25;

/** Unscaled, by row. With a mirror, the second half of the training rows are the images of the first. */
interface Parts {
  windows: Float32Array;
  /** The pressure at the instant. */
  cp: Float32Array;
  latents: Float32Array;
  /** What the field loss needs of each snapshot. Empty unless it was asked for. */
  terms: Float32Array;
}

export interface Encoded extends Parts {
  count: number;
}

/** The encoder is frozen, so each snapshot is read and encoded once for all epochs. */
export async function encodeSplit(
  { data, space, window }: { data: Dataset; space: LatentSpace; window: Window },
  split: Split,
  withTerms: boolean,
  { signal, progress }: Pick<Supervisor, 'signal' | 'progress'>,
): Promise<Encoded> {
  const total = countExamples(data, split);
  const { start, count: measured } = data.splits[split];
  const widths = {
    windows: lagsOf(window).length * data.channels,
    cp: data.channels,
    latents: space.size,
    terms: withTerms ? space.fieldLoss.width : 0,
  };
  const parts = Object.keys(widths) as (keyof Parts)[];
  const empty = (part: keyof Parts): Float32Array => new Float32Array(total * widths[part]);
  const rows: Parts = { windows: empty('windows'), cp: empty('cp'), latents: empty('latents'), terms: empty('terms') };
  const windows = windowsAt(data.record, data.positions.subarray(start, start + measured), window);
  rows.windows.set(windows);
  if (data.mirror && total > measured) rows.windows.set(mirrorPressure(windows, data.mirror), windows.length);
  const shares: number[] = [];
  for await (const { index, frames, cp } of readExamples(data, split)) {
    signal.throwIfAborted();
    progress({ done: index, total, unit: 'snapshot' });
    rows.cp.set(cp, index * widths.cp);
    rows.latents.set(space.encode(frames, cp), index * widths.latents);
    if (withTerms) rows.terms.set(space.fieldLoss.terms(frames), index * widths.terms);
    if (index < measured) shares.push(...validShares(frames, data.mean));
  }
  const least = LEAST_VALID * shares.reduce((most, share) => Math.max(most, share));
  let count = 0;
  for (let row = 0; row < total; row++) {
    if (!(shares[row % measured] > least)) continue;
    for (const part of parts) rows[part].copyWithin(count * widths[part], row * widths[part], (row + 1) * widths[part]);
    count++;
  }
  if (count === 0) {
    throw new InputError(
      `The ${split} snapshots have no valid vectors. Leave the empty ones out of the PIV's \`files\`.`,
    );
  }
  for (const part of parts) rows[part] = rows[part].subarray(0, count * widths[part]);
  return { count, ...rows };
}

function validShares({ u }: Frames, mean: Frames): number[] {
  const points = mean.u.length;
  return Array.from({ length: u.length / points }, (_, frame) => {
    let valid = 0;
    for (let point = 0; point < points; point++) if (!Number.isNaN(u[frame * points + point] - mean.u[point])) valid++;
    return valid / points;
  });
}
