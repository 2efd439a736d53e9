import type { Scales } from '../../schemas/artifacts/pressure.ts';
import { strouhal } from '../../schemas/strouhal.ts';
import { formatNumber } from '../format.ts';

/** Strouhal numbers where the speed and length are known, and otherwise Hz. */
export function frequencyAxis(scales: Scales): { label: string; at(hz: number): number } {
  return {
    label: strouhal(1, scales) === undefined ? 'Frequency (Hz)' : 'St = f L / U',
    at: (hz) => strouhal(hz, scales) ?? hz,
  };
}

export function frequencyText(hz: number, scales: Scales, separator = ', '): string {
  const st = strouhal(hz, scales);
  return `${st === undefined ? '' : `St ${formatNumber(st)}${separator}`}${formatNumber(hz)} Hz`;
}
