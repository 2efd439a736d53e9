import type { Tensor2D } from '@tensorflow/tfjs-core';
import { tf } from '../../runtime/tensorflow.ts';
import type { Component, Flow, Frames } from '../../schemas/flow.ts';
import { valuesOf } from '../algebra/values-of.ts';
import { centre } from './centre.ts';
import type { Fluctuations } from './fluctuations.ts';

const PIECE_VALUES = 1 << 23;

/** For a flow `offset + L·c`: the columns are those of c, and only the final fields are expanded. */
export async function coefficientFluctuations(
  { map, coefficients }: NonNullable<Flow['linear']>,
  frames: number,
  components: readonly Component[],
): Promise<Fluctuations> {
  const stored = await coefficients(0, frames);
  const widest = Math.ceil(PIECE_VALUES / frames);
  const firsts = Array.from({ length: Math.ceil(map.size / widest) }, (_, piece) => piece * widest);
  const centredPiece = (values: Float32Array, first: number): Tensor2D => {
    const width = Math.min(widest, map.size - first);
    const piece = new Float32Array(frames * width);
    for (let frame = 0, from = first; frame < frames; frame++, from += map.size) {
      piece.set(values.subarray(from, from + width), frame * width);
    }
    return centre(piece, width, width).centred;
  };
  return {
    frames,
    columns: map.size,
    async forEachPiece(visit) {
      const weighted = map.gram(stored, components);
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
      return masked(map.apply(mixed), map.offset);
    },
  };
}

function masked(fields: Frames, offset: Frames): Frames {
  const points = offset.u.length;
  for (let point = 0; point < points; point++) {
    if (!Number.isNaN(offset.u[point])) continue;
    for (let at = point; at < fields.u.length; at += points) fields.u[at] = fields.v[at] = Number.NaN;
  }
  return fields;
}
