import type { Tensor2D } from '@tensorflow/tfjs-core';
import { tf } from '../../runtime/tensorflow.ts';
import type { Component, Flow, Frames } from '../../schemas/flow.ts';
import { valuesOf } from '../algebra/values-of.ts';
import { centre } from './centre.ts';
import { readStrips } from './strips.ts';

const BOTH = ['u', 'v'] as const;

/** A flow less its mean, as a (frame, column) matrix that is visited a few columns at a time. */
export interface Fluctuations {
  frames: number;
  columns: number;
  /** Summed over the pieces, plain·weightedᵀ is the inner product of every two frames. `visit` runs in a `tidy`. */
  forEachPiece(visit: (plain: Tensor2D, weighted: Tensor2D) => void): Promise<void>;
  /** The fields Σ weight·fluctuation for (field, frame) weights, with NaN at the points that are never valid. */
  combine(weights: Float32Array): Promise<Frames>;
}

/** Told after each piece how many columns of a pass over the flow are done. */
export type OnProgress = (done: number, total: number) => void;

export async function fluctuationsOf(
  flow: Flow,
  components: readonly Component[],
  onProgress?: OnProgress,
): Promise<Fluctuations> {
  return flow.linear ? inCoefficients(flow.linear, flow.t.length, components) : atPoints(flow, components, onProgress);
}

function atPoints(flow: Flow, components: readonly Component[], onProgress?: OnProgress): Fluctuations {
  const frames = flow.t.length;
  const points = flow.grid.x.length * flow.grid.y.length;
  async function* centredStrips(wanted: readonly Component[]) {
    for await (const strip of readStrips(flow, wanted)) {
      yield { ...strip, mean: centre(strip.values, strip.width, flow.grid.x.length) };
      onProgress?.(wanted.indexOf(strip.component) * points + strip.first + strip.width, wanted.length * points);
    }
  }
  return {
    frames,
    columns: components.length * points,
    async forEachPiece(visit) {
      for await (const { values, width } of centredStrips(components)) {
        tf.tidy(() => {
          const piece = tf.tensor2d(values, [frames, width]);
          visit(piece, piece);
        });
      }
    },
    async combine(weights) {
      const count = weights.length / frames;
      const fields = { u: new Float32Array(count * points), v: new Float32Array(count * points) };
      for await (const { component, first, width, values, mean } of centredStrips(BOTH)) {
        const zeroOrNaN = mean.map((value) => 0 * value);
        const mixed = valuesOf(() => tf.add(mix(weights, values, frames), zeroOrNaN));
        for (let field = 0; field < count; field++) {
          fields[component].set(mixed.subarray(field * width, (field + 1) * width), field * points + first);
        }
      }
      return fields;
    },
  };
}

async function inCoefficients(
  { map, coefficients }: NonNullable<Flow['linear']>,
  frames: number,
  components: readonly Component[],
): Promise<Fluctuations> {
  // A copy, since the flow may hand out its own array.
  const plain = (await coefficients(0, frames)).slice();
  centre(plain, map.size, map.size);
  return {
    frames,
    columns: map.size,
    async forEachPiece(visit) {
      const weighted = map.gram(plain, components);
      tf.tidy(() => visit(tf.tensor2d(plain, [frames, map.size]), tf.tensor2d(weighted, [frames, map.size])));
    },
    async combine(weights) {
      const fields = map.apply(valuesOf(() => mix(weights, plain, frames)));
      for (const component of BOTH) {
        const offset = map.offset[component];
        for (let point = 0; point < offset.length; point++) {
          if (!Number.isNaN(offset[point])) continue;
          for (let at = point; at < fields[component].length; at += offset.length) fields[component][at] = Number.NaN;
        }
      }
      return fields;
    },
  };
}

function mix(weights: Float32Array, values: Float32Array, frames: number): Tensor2D {
  const left = tf.tensor2d(weights, [weights.length / frames, frames]);
  return tf.matMul(left, tf.tensor2d(values, [frames, values.length / frames]));
}
