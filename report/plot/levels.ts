/** A field is painted with one byte a point: this one where it has no value, and a level below it elsewhere. */
export const MASKED = 255;

/** Spreads the bytes below `MASKED` evenly from `low` to `high`. */
export function toLevels(values: Float32Array, [low, high]: [number, number]): Uint8Array {
  const perUnit = high > low ? (MASKED - 1) / (high - low) : 0;
  const levels = new Uint8Array(values.length);
  for (let point = 0; point < values.length; point++) {
    const level = Math.round((values[point] - low) * perUnit);
    levels[point] = Number.isNaN(level) ? MASKED : Math.max(0, Math.min(MASKED - 1, level));
  }
  return levels;
}
