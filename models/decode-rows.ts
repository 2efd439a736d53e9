import { valuesOf } from '../analysis/algebra/values-of.ts';
import { tf } from '../runtime/tensorflow.ts';
import type { LatentSpace } from './latent-space.ts';

const BATCH_VALUES = 1 << 22;

/** Any number of latent vectors and their instants' pressure → (row, map.size). */
export function decodeRows(space: LatentSpace, latents: Float32Array, cp: Float32Array): Float32Array {
  const count = latents.length / space.size;
  const batch = Math.ceil(BATCH_VALUES / space.map.size);
  const decode = (start: number): Float32Array =>
    valuesOf(() => {
      const rows = Math.min(batch, count - start);
      const [z, pressure] = [latents, cp].map((values) => {
        const width = values.length / count;
        return tf.tensor2d(values.slice(start * width, (start + rows) * width), [rows, width]);
      });
      return space.decode(z, pressure);
    });
  if (count > 0 && count <= batch) return decode(0);
  const coefficients = new Float32Array(count * space.map.size);
  for (let start = 0; start < count; start += batch) coefficients.set(decode(start), start * space.map.size);
  return coefficients;
}
