import { InputError } from '../../schemas/errors.ts';
import { sidesAt, transformWeights, type Welch } from '../spectra/welch.ts';
import { dot } from '../statistics.ts';
import { WEAKEST_MODE } from './limits.ts';

// With Q the K blocks' transforms at one frequency, the mode shapes are Φ = QΘ(KΛ)^(−½), where Θ mixes the blocks.

const MOST_WEIGHTS = 1 << 28;

/** The leading `modes` at each of some frequencies. */
interface Modes {
  welch: Welch;
  /** (bin, rank). */
  eigenvalues: Float64Array;
  bins: readonly number[];
  modes: number;
  frames: number;
}

export function checkedModes(wanted: Modes): Modes {
  const most = Math.floor(MOST_WEIGHTS / (2 * wanted.frames));
  if (wanted.bins.length * wanted.modes <= most) return wanted;
  throw new InputError(
    `A flow this long gives at most ${most} mode shapes. Lower \`modes\`, or list fewer frequencies in \`shapesAtHz\`.`,
  );
}

/**
 * Φ as a weight for each frame: (bin, rank, real then imaginary, frame). `mixingAt` gives Θ for one of the bins, as
 * (rank, block, real and imaginary).
 */
export function frameWeights(wanted: Modes, mixingAt: (index: number) => Float64Array): Float32Array {
  const { welch, bins, modes, frames } = wanted;
  const { blocks, blockSize, hop } = welch;
  const weights = new Float32Array(bins.length * modes * 2 * frames);
  for (const [index, bin] of bins.entries()) {
    const [mixing, { real, imaginary }] = [mixingAt(index), transformWeights(welch, [bin])];
    for (const [rank, norm] of normsAt(wanted, bin).entries()) {
      for (let block = 0; block < blocks; block++) {
        const [a, b] = mixing.subarray(2 * (rank * blocks + block));
        const start = 2 * (index * modes + rank) * frames + block * hop;
        for (let sample = 0; sample < blockSize; sample++) {
          weights[start + sample] += (a * real[sample] - b * imaginary[sample]) / norm;
          weights[start + frames + sample] += (a * imaginary[sample] + b * real[sample]) / norm;
        }
      }
    }
  }
  return weights;
}

/** Θ = QᴴWΦ(KΛ)^(−½) for one of the bins, from each frame's inner products with the real and imaginary parts of Φ. */
export function mixingOf(wanted: Modes, index: number, products: Float32Array[]): Float64Array {
  const { welch, bins, modes } = wanted;
  const { blocks, blockSize, hop } = welch;
  const { real, imaginary } = transformWeights(welch, [bins[index]]);
  const mixing = new Float64Array(2 * modes * blocks);
  for (const [rank, norm] of normsAt(wanted, bins[index]).entries()) {
    const [a, b] = products.slice(2 * (index * modes + rank));
    for (let block = 0, at = 2 * rank * blocks; block < blocks; block++, at += 2) {
      for (let sample = 0, frame = block * hop; sample < blockSize; sample++, frame++) {
        mixing[at] += (a[frame] * real[sample] + b[frame] * imaginary[sample]) / norm;
        mixing[at + 1] += (b[frame] * real[sample] - a[frame] * imaginary[sample]) / norm;
      }
    }
    // Rounding leaves a trace of the stronger modes in a shape, which the products magnify.
    const vectorOf = (own: number): Float64Array => mixing.subarray(2 * own * blocks, 2 * (own + 1) * blocks);
    for (let stronger = 0; stronger < rank; stronger++) takeOff(vectorOf(rank), vectorOf(stronger));
  }
  return mixing;
}

/** Takes from a complex vector its part along a `unit` one. In both, the real and imaginary parts alternate. */
function takeOff(vector: Float64Array, unit: Float64Array): void {
  const turned = unit.map((_, at) => (at % 2 === 0 ? -unit[at + 1] : unit[at - 1]));
  const [along, across] = [dot(vector, unit), dot(vector, turned)];
  for (let at = 0; at < vector.length; at++) vector[at] -= along * unit[at] + across * turned[at];
}

/** (KΛ)^½ of the ranks that have any energy. */
function normsAt({ welch, eigenvalues, modes }: Modes, bin: number): Float64Array {
  const energies = eigenvalues.subarray(bin * welch.blocks, bin * welch.blocks + modes);
  return energies
    .filter((energy) => energy > WEAKEST_MODE * energies[0])
    .map((energy) => Math.sqrt((welch.blocks * energy) / sidesAt(bin, welch)));
}
