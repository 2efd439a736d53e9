/** The half-width of the Lanczos kernel, in samples. */
const LOBES = 4;
const SAME_SAMPLE = 1e-4;

/** A record of (sample, channel). */
export interface Samples {
  cp: Float32Array;
  samples: number;
}

/**
 * The record at any positions, as (position, channel), by band-limited interpolation. Beyond its ends it holds its
 * last value. A `spacing` above 1 also removes what samples that far apart could not resolve.
 */
export function resample({ cp, samples }: Samples, positions: ArrayLike<number>, spacing = 1): Float32Array {
  const channels = cp.length / samples;
  const values = new Float32Array(positions.length * channels);
  const startOf = (sample: number): number => Math.min(samples - 1, Math.max(0, sample)) * channels;
  for (let index = 0; index < positions.length; index++) {
    const position = positions[index];
    const target = index * channels;
    if (spacing === 1 && isOnSample(position)) {
      const start = startOf(Math.round(position));
      for (let channel = 0; channel < channels; channel++) values[target + channel] = cp[start + channel];
      continue;
    }
    let total = 0;
    for (let sample = Math.ceil(position - LOBES * spacing); sample < position + LOBES * spacing; sample++) {
      const distance = (sample - position) / spacing;
      const weight = sinc(distance) * sinc(distance / LOBES);
      const start = startOf(sample);
      for (let channel = 0; channel < channels; channel++) values[target + channel] += weight * cp[start + channel];
      total += weight;
    }
    for (let channel = 0; channel < channels; channel++) values[target + channel] /= total;
  }
  return values;
}

export function isOnSample(position: number): boolean {
  return Math.abs(position - Math.round(position)) < SAME_SAMPLE;
}

/** Where `value` lies along an ascending axis, as a fractional index. It goes on in a straight line past the ends. */
export function positionOn(axis: ArrayLike<number>, value: number): number {
  let [low, high] = [0, axis.length - 1];
  while (high - low > 1) {
    const middle = (low + high) >> 1;
    if (axis[middle] <= value) low = middle;
    else high = middle;
  }
  return low + (value - axis[low]) / (axis[high] - axis[low]);
}

function sinc(x: number): number {
  return x === 0 ? 1 : Math.sin(Math.PI * x) / (Math.PI * x);
}
