const MOST_PEAKS = 4;
const LEAST_PROMINENCE = 2;
/** The Hamming window's side lobes lie about this far below the peak that causes them. */
const SIDE_LOBES = 1e-4;
/** Below this bin every frequency is close to some multiple. */
const LOWEST_FUNDAMENTAL = 4;

/**
 * The highest bin above 0 Hz, then the peaks that stand above their surroundings by more than the factor `scatter`,
 * which chance alone could give.
 */
export function findPeaks(density: Float64Array, scatter: number): { bin: number; harmonic?: number }[] {
  const [strongest, ...others] = [...density.keys()].slice(1).sort((a, b) => density[b] - density[a]);
  const standsOut = (bin: number): boolean =>
    density[bin] > SIDE_LOBES * density[strongest] &&
    density[bin] > Math.max(LEAST_PROMINENCE, scatter) * Math.max(valley(density, bin, -1), valley(density, bin, 1));
  return [strongest, ...others.filter(standsOut)].slice(0, MOST_PEAKS).map((bin) => {
    const harmonic = Math.round(bin / strongest);
    const slack = Math.max((harmonic + 1) / 2, 0.04 * bin);
    const isMultiple = harmonic > 1 && strongest >= LOWEST_FUNDAMENTAL && Math.abs(bin - harmonic * strongest) <= slack;
    return bin === strongest || isMultiple ? { bin, harmonic } : { bin };
  });
}

/** The lowest value on the way to a higher one, or to the end. */
function valley(density: Float64Array, peak: number, step: 1 | -1): number {
  let lowest = density[peak];
  for (let bin = peak + step; density[bin] <= density[peak]; bin += step) lowest = Math.min(lowest, density[bin]);
  return lowest;
}
