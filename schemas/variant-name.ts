import type { Settings } from './run.ts';

/** Such as `residual,vae.latentDim=16`. */
export function variantName(named: string | undefined, grid: Settings): string {
  const points = Object.entries(grid).map(([address, value]) => `${address}=${showValue(value)}`);
  return [...(named === undefined ? [] : [named]), ...points].join(',');
}

export function showValue(value: unknown): string {
  if (value === undefined) return 'unset';
  return typeof value === 'string' ? value : JSON.stringify(value);
}
