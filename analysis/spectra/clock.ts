/** Rounded time stamps stay within this many intervals of an even clock. One lost frame strays by at least a half. */
const MOST_STRAY = 0.3;

/** The rate of evenly spaced times, and undefined for any others. */
export function evenRateHz(t: Float64Array): number | undefined {
  const rateHz = (t.length - 1) / (t[t.length - 1] - t[0]);
  const isEven = t.every((time, index) => Math.abs((time - t[0]) * rateHz - index) <= MOST_STRAY);
  // Twelve digits drop the rounding of the division, so that 512 Hz gives bins at whole numbers.
  return isEven ? Number(rateHz.toPrecision(12)) : undefined;
}

/** `t[i + 1] − t[i]`. */
export function intervals(t: Float64Array): Float64Array {
  return t.subarray(1).map((time, index) => time - t[index]);
}
