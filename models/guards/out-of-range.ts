import { distancesOf, type Envelope } from './envelope.ts';

const SHOWN_STRETCHES = 5;

/** 1 for each of the first `frames` windows of `length` samples that holds a sample outside the training range. */
export function flagFrames(envelope: Envelope, cp: Float32Array, frames: number, length: number): Uint8Array {
  const distances = distancesOf(cp.subarray(0, (frames + length - 1) * envelope.centre.length), envelope);
  const flags = new Uint8Array(frames);
  for (const [sample, distance] of distances.entries()) {
    if (distance > envelope.limit[0]) flags.fill(1, Math.max(0, sample - length + 1), sample + 1);
  }
  return flags;
}

export function describeFlags(flags: Uint8Array, t: Float64Array, timed: boolean): string {
  const starts = t.filter((_, frame) => flags[frame] && !flags[frame - 1]);
  const shown = [...starts.subarray(0, SHOWN_STRETCHES)].map((time) => Number(time.toFixed(4))).join(', ');
  return (
    `${flags.filter(Boolean).length} of ${flags.length} frames come from pressure outside the training range, ` +
    `starting at t = ${shown}${starts.length > SHOWN_STRETCHES ? ', …' : ''}${timed ? ' s' : ''}. ` +
    'Their uncertainty may be too small.'
  );
}
