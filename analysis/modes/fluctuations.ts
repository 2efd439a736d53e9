import type { Tensor2D } from '@tensorflow/tfjs-core';
import { tf } from '../../runtime/tensorflow.ts';
import { pointsOf } from '../../schemas/artifacts/flow.ts';
import { InputError } from '../../schemas/errors.ts';
import { byName, namesOf } from '../../schemas/fields.ts';
import type { FieldWeights, Flow, Frames, Linear } from '../../schemas/flow.ts';
import { valuesOf } from '../algebra/values-of.ts';
import { someColumns } from '../frames.ts';
import { centre } from './centre.ts';
import { shapesOf } from './coefficients.ts';
import { readStrips, type Strip } from './strips.ts';

const PIECE_VALUES = 1 << 23;
const MOST_COEFFICIENTS = 1 << 29;

/** A flow less its mean, as a (frame, column) matrix that is visited a few columns at a time. */
export interface Fluctuations {
  frames: number;
  columns: number;
  /** Summed over the pieces, plain·weightedᵀ is the inner product of every two frames. `visit` runs in a `tidy`. */
  forEachPiece(visit: (plain: Tensor2D, weighted: Tensor2D) => void): Promise<void>;
  /** The frames Σ weight·fluctuation for (row, frame) weights, with NaN at the points that are never valid. */
  combine(weights: Float32Array): Promise<Frames>;
}

/** Told after each piece how many columns of a pass over the flow are done. */
export type OnProgress = (done: number, total: number) => void;

export async function fluctuationsOf(flow: Flow, energy: FieldWeights, onProgress?: OnProgress): Promise<Fluctuations> {
  return flow.linear ? inCoefficients(flow.linear, flow.t.length, energy) : atPoints(flow, energy, onProgress);
}

function atPoints(flow: Flow, energy: FieldWeights, onProgress?: OnProgress): Fluctuations {
  const frames = flow.t.length;
  const points = pointsOf(flow.grid);
  const [ranked, all] = [Object.keys(energy), namesOf(flow.fields)];
  async function forEachStrip(
    wanted: string[],
    visit: (centred: Tensor2D, strip: Strip, mask: Float32Array) => void,
  ): Promise<void> {
    for await (const strip of readStrips(flow, wanted)) {
      tf.tidy(() => {
        const { centred, mask } = centre(strip.values, strip.width, flow.grid.x.length);
        visit(centred, strip, mask);
      });
      onProgress?.(wanted.indexOf(strip.field) * points + strip.first + strip.width, wanted.length * points);
    }
  }
  return {
    frames,
    columns: ranked.length * points,
    forEachPiece: (visit) =>
      forEachStrip(ranked, (centred, { field }) =>
        visit(centred, energy[field] === 1 ? centred : tf.mul(centred, energy[field])),
      ),
    async combine(weights) {
      const count = weights.length / frames;
      const fields = byName(all, () => new Float32Array(count * points));
      await forEachStrip(all, (centred, { field, first, width }, mask) => {
        const mixed = tf.add(tf.matMul(tf.tensor2d(weights, [count, frames]), centred), mask).dataSync();
        for (let row = 0; row < count; row++) {
          fields[field].set(mixed.subarray(row * width, (row + 1) * width), row * points + first);
        }
      });
      return fields;
    },
  };
}

/** For a flow `offset + L·c`: the columns are those of c, and only the final fields are expanded. */
async function inCoefficients(
  { map, coefficients }: Linear,
  frames: number,
  energy: FieldWeights,
): Promise<Fluctuations> {
  if (frames * map.size > MOST_COEFFICIENTS) {
    throw new InputError(
      `Modes of a flow with ${map.size} coefficients a frame take at most ${Math.floor(MOST_COEFFICIENTS / map.size)} ` +
        `frames, and it has ${frames}. Infer fewer, or use a smaller latent space.`,
    );
  }
  const stored = await coefficients(0, frames);
  const widest = Math.ceil(PIECE_VALUES / frames);
  const firsts = Array.from({ length: Math.ceil(map.size / widest) }, (_, piece) => piece * widest);
  const centredPiece = (values: Float32Array, first: number): Tensor2D => {
    const width = Math.min(widest, map.size - first);
    return centre(someColumns(values, map.size, first, width), width, width).centred;
  };
  return {
    frames,
    columns: map.size,
    async forEachPiece(visit) {
      const weighted = map.gram(stored, energy);
      for (const first of firsts) tf.tidy(() => visit(centredPiece(stored, first), centredPiece(weighted, first)));
    },
    async combine(weights) {
      const mixed = valuesOf(() => {
        const left = tf.tensor2d(weights, [weights.length / frames, frames]);
        return tf.concat(
          firsts.map((first) => tf.tidy(() => tf.matMul(left, centredPiece(stored, first)))),
          1,
        );
      });
      return shapesOf(map, mixed);
    },
  };
}
