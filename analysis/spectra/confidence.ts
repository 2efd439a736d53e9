import { runInFloat64 } from '../algebra/float64.ts';

const LEVEL = 0.95;

/** The factors that give an averaged density's two-sided χ² bounds, with two degrees of freedom per block. */
export function confidenceFactors(effectiveBlocks: number): { level: number; lower: number; upper: number } {
  const factor = (probability: number) => effectiveBlocks / gammaQuantile(effectiveBlocks, probability);
  return { level: LEVEL, lower: factor((1 + LEVEL) / 2), upper: factor((1 - LEVEL) / 2) };
}

/** Half the χ² quantile at 2·`shape` degrees of freedom, by bisection. */
function gammaQuantile(shape: number, probability: number): number {
  const scalar = (value: number) => ({ shape: [], values: Float64Array.of(value) });
  let [low, high] = [0, 2 * shape + 10];
  while (high - low > 1e-8 * high) {
    const middle = (low + high) / 2;
    const [[below]] = runInFloat64('Igamma', {}, [scalar(shape), scalar(middle)]);
    if (below < probability) low = middle;
    else high = middle;
  }
  return high;
}
