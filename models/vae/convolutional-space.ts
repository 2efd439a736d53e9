import type { Tensor } from '@tensorflow/tfjs-core';
import { valuesOf } from '../../analysis/algebra/values-of.ts';
import { tf } from '../../runtime/tensorflow.ts';
import type { Frames } from '../../schemas/flow.ts';
import type { LatentSpace } from '../latent-space.ts';
import { Weights, type WeightValues } from '../network/weights.ts';
import { convolutionalNetwork } from './convolutional-network.ts';
import { type ConvolutionalMeta, outputResize } from './convolutional-shape.ts';
import { resizeLoss, type ScaledFields } from './resize-loss.ts';
import { resizeMap, type Scaling } from './resize-map.ts';

const BATCH_POINTS = 1 << 19;

export function convolutionalSpace(meta: ConvolutionalMeta, scaling: Scaling, values: WeightValues): LatentSpace {
  const weights = new Weights(values);
  const network = convolutionalNetwork(weights, meta);
  const loss = resizeLoss(...outputResize(meta));
  const inBatches = (
    frames: Frames,
    width: number,
    work: (fields: ScaledFields, start: number) => Tensor,
  ): Float32Array => {
    const points = scaling.mean.u.length;
    const count = frames.u.length / points;
    const result = new Float32Array(count * width);
    const batch = Math.ceil(BATCH_POINTS / points);
    for (let start = 0; start < count; start += batch) {
      const [u, v] = [frames.u, frames.v].map((values) => values.subarray(start * points, (start + batch) * points));
      result.set(
        valuesOf(() => work(scaleFields({ u, v }, scaling, meta), start)),
        start * width,
      );
    }
    return result;
  };
  return {
    size: meta.size,
    map: resizeMap(...outputResize(meta), scaling),
    encode: (frames, cp) =>
      inBatches(frames, meta.size, ({ values }, start) => {
        const [rows] = values.shape;
        const pressure = tf.tensor(cp.slice(start * meta.channels, (start + rows) * meta.channels), [
          rows,
          meta.channels,
        ]);
        return network.encode(values, network.embed(pressure)).mean;
      }),
    decode: (z, cp) => network.decode(z, network.embed(cp)),
    fieldLoss: { ...loss, terms: (frames) => inBatches(frames, loss.width, loss.terms) },
    dispose: () => weights.dispose(),
  };
}

/** An invalid vector enters the encoder as the mean, and the loss not at all. */
export function scaleFields({ u, v }: Frames, { mean, scale }: Scaling, { grid }: ConvolutionalMeta): ScaledFields {
  const points = mean.u.length;
  const values = new Float32Array(2 * u.length);
  const valid = new Float32Array(u.length);
  for (let start = 0; start < u.length; start += points) {
    for (let point = 0, at = start; point < points; point++, at++) {
      const across = (u[at] - mean.u[point]) / scale.u[point];
      const up = (v[at] - mean.v[point]) / scale.v[point];
      if (Number.isNaN(across + up)) continue;
      values[2 * at] = across;
      values[2 * at + 1] = up;
      valid[at] = 1;
    }
  }
  const shape = [u.length / points, grid.y.length, grid.x.length];
  return { values: tf.tensor(values, [...shape, 2]), valid: tf.tensor(valid, shape) };
}
