import { tf } from '../../runtime/tensorflow.ts';
import { InputError } from '../../schemas/errors.ts';
import type { FieldWeights, Flow, Frames } from '../../schemas/flow.ts';
import { eigenvaluesHermitian, eigenvectorsHermitian, type HermitianMatrix } from '../algebra/eigen.ts';
import { matrix, multiply } from '../algebra/matrix.ts';
import { valuesOf } from '../algebra/values-of.ts';
import { sidesAt, type Welch } from '../spectra/welch.ts';
import { type Coefficients, centredCoefficients, energyAxes, shapesOf } from './coefficients.ts';
import {
  crossSpectraByTransform,
  crossSpectraFromGram,
  crossSpectraOfCoefficients,
  crossSpectrumAt,
} from './cross-spectra.ts';
import { productsWith, rankedPart, withDerivedShapes } from './derived-shapes.ts';
import { fluctuationsOf, type OnProgress } from './fluctuations.ts';
import { NO_MOTION, WEAKEST_MODE } from './limits.ts';
import { suitsCoefficients } from './spod-blocks.ts';
import { checkedModes, frameWeights, mixingOf } from './spod-weights.ts';

const MOST_FRAMES_FOR_GRAM = 4096;
const LEAST_VALUES_FOR_GRAM = 1 << 22;

export interface Spod {
  /** (bin, rank), with as many ranks as blocks: a one-sided density. */
  eigenvalues: Float64Array;
  /** (bin, rank, real then imaginary, y, x), with unit norm. A rank without energy is zero. */
  shapes(bins: readonly number[], modes: number): Promise<Frames>;
}

/** Spectral POD with equal weights at all points. */
export async function spod(flow: Flow, welch: Welch, weights: FieldWeights, onProgress?: OnProgress): Promise<Spod> {
  const part = rankedPart(flow, weights);
  if (part !== flow) return withDerivedFields(flow, await spod(part, welch, weights), welch, weights, onProgress);
  const { linear } = flow;
  if (linear && suitsCoefficients(welch, linear.map.size)) {
    return spodOfCoefficients(await centredCoefficients(linear, flow.t.length), welch, weights);
  }
  const fluctuations = await fluctuationsOf(flow, weights, onProgress);
  const { frames, columns } = fluctuations;
  const gramPays = !linear && frames <= MOST_FRAMES_FOR_GRAM && frames * columns >= LEAST_VALUES_FOR_GRAM;
  const spectra = await (gramPays ? crossSpectraFromGram : crossSpectraByTransform)(fluctuations, welch);
  const eigenvalues = densities(welch, (bin) => crossSpectrumAt(spectra, bin, welch));
  return {
    eigenvalues,
    shapes(bins, modes) {
      const mixingAt = (index: number) => eigenvectorsHermitian(crossSpectrumAt(spectra, bins[index], welch));
      return fluctuations.combine(frameWeights(checkedModes({ welch, eigenvalues, bins, modes, frames }), mixingAt));
    },
  };
}

function withDerivedFields(
  flow: Flow,
  found: Spod,
  welch: Welch,
  weights: FieldWeights,
  onProgress?: OnProgress,
): Spod {
  const { eigenvalues } = found;
  return {
    eigenvalues,
    async shapes(bins, modes) {
      const wanted = checkedModes({ welch, eigenvalues, bins, modes, frames: flow.t.length });
      const known = await found.shapes(bins, modes);
      const products = await productsWith(known, rankedPart(flow, weights), weights);
      const byFrame = frameWeights(wanted, (index) => mixingOf(wanted, index, products));
      return withDerivedShapes(flow, known, byFrame, onProgress);
    },
  };
}

/** The direct method, whose memory does not grow with the record. Ranks past the coefficients' number have no energy. */
async function spodOfCoefficients(centred: Coefficients, welch: Welch, weights: FieldWeights): Promise<Spod> {
  const { map } = centred;
  const { size } = map;
  const spectra = await crossSpectraOfCoefficients(centred, welch);
  const axes = new Float32Array(energyAxes(map, weights).values);
  const square = (values: Float32Array, index = 0) =>
    tf.tensor2d(values.subarray(index * size * size, (index + 1) * size * size), [size, size]);
  const inEnergy = (bin: number) =>
    crossSpectrumAt(
      valuesOf(() => square(axes).matMul(square(spectra, bin)).matMul(square(axes), false, true)),
      0,
      welch,
      size,
    );
  const eigenvalues = densities(welch, inEnergy);
  return {
    eigenvalues,
    async shapes(bins, modes) {
      const coefficients = new Float32Array(bins.length * modes * 2 * size);
      for (const [index, bin] of bins.entries()) {
        const energies = eigenvalues.subarray(bin * welch.blocks, bin * welch.blocks + modes);
        const vectors = eigenvectorsHermitian(inEnergy(bin));
        const { values } = crossSpectrumAt(spectra, bin, welch, size);
        for (const [rank, energy] of energies.entries()) {
          if (energy <= WEAKEST_MODE * energies[0]) break;
          const mix = multiply(
            matrix(size, size, axes),
            matrix(size, 2, vectors.subarray(2 * rank * size, 2 * (rank + 1) * size)),
            { transposeA: true },
          );
          const shape = conjugateProduct(values, mix.values).map((value) => (value * sidesAt(bin, welch)) / energy);
          coefficients.set(shape, (index * modes + rank) * 2 * size);
        }
      }
      return shapesOf(map, coefficients);
    },
  };
}

/** The conjugate of a square matrix times a vector, as (real then imaginary, entry). In both, the two parts alternate. */
function conjugateProduct(entries: Float64Array, vector: Float64Array): Float64Array {
  const size = vector.length / 2;
  const product = new Float64Array(2 * size);
  for (let row = 0, at = 0; row < size; row++) {
    for (let column = 0; column < 2 * size; column += 2, at += 2) {
      product[row] += entries[at] * vector[column] - entries[at + 1] * vector[column + 1];
      product[size + row] -= entries[at] * vector[column + 1] + entries[at + 1] * vector[column];
    }
  }
  return product;
}

function densities(welch: Welch, spectrumAt: (bin: number) => HermitianMatrix): Spod['eigenvalues'] {
  const eigenvalues = new Float64Array(welch.frequency.length * welch.blocks);
  for (const bin of welch.frequency.keys()) {
    const oneSided = eigenvaluesHermitian(spectrumAt(bin)).map((value) => sidesAt(bin, welch) * Math.max(0, value));
    eigenvalues.set(oneSided.subarray(0, welch.blocks), bin * welch.blocks);
  }
  if (!eigenvalues.some((value) => value > 0)) throw new InputError(NO_MOTION);
  return eigenvalues;
}
