import type { Scales } from './artifacts/pressure.ts';

/** f·L/U, where both scales are known. */
export function strouhal(hz: number, { speedMs, referenceLengthM }: Scales): number | undefined {
  return speedMs && referenceLengthM ? (hz * referenceLengthM) / speedMs : undefined;
}
