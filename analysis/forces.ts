import type { Tap } from '../schemas/artifacts/pressure.ts';

/** Lift and drag coefficients for each row of `cp`, which is (sample, tap). */
export function forceCoefficients(
  cp: Float32Array,
  taps: readonly Tap[],
  referenceLengthM: number,
): { cl: Float64Array; cd: Float64Array } {
  const samples = cp.length / taps.length;
  const cl = new Float64Array(samples);
  const cd = new Float64Array(samples);
  for (const [column, tap] of taps.entries()) {
    const share = tap.length / referenceLengthM;
    for (let sample = 0; sample < samples; sample++) {
      const load = cp[sample * taps.length + column] * share;
      cl[sample] -= load * tap.ny;
      cd[sample] -= load * tap.nx;
    }
  }
  return { cl, cd };
}
