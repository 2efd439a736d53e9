import type { PressureMeta, Tap } from '../schemas/artifacts/pressure.ts';

export interface Body {
  taps: readonly Tap[];
  referenceLengthM: number;
}

/** What the force coefficients need. A record that is not in Cp has none, whatever its taps. */
export function bodyOf({ unit, taps, referenceLengthM }: PressureMeta): Body | undefined {
  return unit === 'cp' && taps && referenceLengthM ? { taps, referenceLengthM } : undefined;
}

/** Round a closed body Σ (r · n) s is twice its area, and so positive for outward normals. */
export function normalsPointInward({ taps }: Body): boolean {
  const total = (part: (tap: Tap) => number): number => taps.reduce((sum, tap) => sum + part(tap) * tap.length, 0);
  const isClosed =
    Math.hypot(
      total(({ nx }) => nx),
      total(({ ny }) => ny),
    ) <
    0.02 * total(() => 1);
  return isClosed && total(({ x, y, nx, ny }) => (x - taps[0].x) * nx + (y - taps[0].y) * ny) < 0;
}

/** Lift and drag coefficients for each row of `cp`, which is (sample, tap). */
export function forceCoefficients(
  cp: Float32Array,
  { taps, referenceLengthM }: Body,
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
