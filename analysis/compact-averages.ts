import { tf } from '../runtime/tensorflow.ts';
import { pointsOf } from '../schemas/artifacts/flow.ts';
import { mapValues, momentPairs, namesOf } from '../schemas/fields.ts';
import type { Flow, Frames, Linear } from '../schemas/flow.ts';
import { rowsOf } from './algebra/rows-of.ts';
import { valuesOf } from './algebra/values-of.ts';
import type { Average } from './averages.ts';
import { batchesOf, expand, joined, maskedLike, sliceFrames, someColumns } from './frames.ts';
import { centredCoefficients, scatterOf } from './modes/coefficients.ts';

export type CompactFlow = Flow & { linear: Linear };

/**
 * For parts of one flow `offset + L·c`, and without expanding a frame: where the coefficients have the covariance C,
 * fields a and b have the moment Lₐ·C·Lᵦᵀ at each point.
 */
export async function compactAverages(parts: CompactFlow[]): Promise<Average[]> {
  const [{ grid, fields, linear }] = parts;
  const [{ map }, points, pairs] = [linear, pointsOf(grid), momentPairs(namesOf(fields))];
  const [centres, covariances]: Float32Array[][] = [[], []];
  for (const { linear, t } of parts) {
    const centred = await centredCoefficients(linear, t.length);
    centres.push(centred.mean);
    covariances.push(new Float32Array((await scatterOf(centred)).values.map((value) => value / t.length)));
  }
  const means = expand(map, joined(centres));
  const shapes = map.apply(valuesOf(() => tf.eye(map.size)));
  const moments = momentsAtPoints(shapes, joined(covariances), map.size, pairs);
  return parts.map(({ t }, part) => {
    const mean = sliceFrames(means, points, part);
    const count = mapValues(mean, ({ length }) => new Float32Array(length).fill(t.length));
    return {
      count: maskedLike(count, mean, 0),
      mean,
      moments: maskedLike(
        sliceFrames(moments, points, part),
        mapValues(pairs, ([a]) => mean[a]),
      ),
    };
  });
}

/** (coefficient, point) shapes and (part, coefficient, coefficient) covariances → (part, point) for each pair. */
function momentsAtPoints(
  shapes: Frames,
  covariances: Float32Array,
  size: number,
  pairs: Record<string, [string, string]>,
): Frames {
  const [parts, points] = [covariances.length / size ** 2, Object.values(shapes)[0].length / size];
  const moments = mapValues(pairs, () => new Float32Array(parts * points));
  tf.tidy(() => {
    const stacked = tf.tensor2d(covariances, [parts * size, size]);
    for (const [first, width] of batchesOf(points, parts * size)) {
      tf.tidy(() => {
        const strips = mapValues(shapes, (values) => rowsOf(someColumns(values, points, first, width), width));
        const spread = mapValues(strips, (strip) => tf.matMul(stacked, strip).reshape([parts, size, width]));
        for (const [name, [a, b]] of Object.entries(pairs)) {
          const own = spread[a].mul(strips[b]).sum(1);
          // Rounding could leave a variance just below zero.
          const values = (a === b ? own.relu() : own).dataSync();
          for (let part = 0; part < parts; part++) {
            moments[name].set(values.subarray(part * width, (part + 1) * width), part * points + first);
          }
        }
      });
    }
  });
  return moments;
}
