import { valuesOf } from '../../analysis/algebra/values-of.ts';
import { tf } from '../../runtime/tensorflow.ts';
import type { LatentMeta, ModalLayout } from '../../schemas/artifacts/latent.ts';
import type { LatentSpace } from '../latent-space.ts';
import { Weights, type WeightValues } from '../network/weights.ts';
import { modalNetwork } from './modal-network.ts';

/** `pod` is the space of the POD modes that the network was trained on, and is disposed of with this one. */
export function modalSpace(meta: LatentMeta<ModalLayout>, pod: LatentSpace, values: WeightValues): LatentSpace {
  const weights = new Weights(values);
  const network = modalNetwork(weights, meta);
  return {
    size: meta.size,
    map: pod.map,
    encode: (frames, cp) =>
      valuesOf(() => {
        const pressure = tf.tensor(cp, [cp.length / meta.channels, meta.channels]);
        const coefficients = tf.tensor(pod.encode(frames, cp), [pressure.shape[0], pod.size]);
        return network.encode(coefficients, network.embed(pressure)).mean;
      }),
    decode: (z, cp) => pod.decode(network.decode(z, network.embed(cp)), cp),
    fieldLoss: pod.fieldLoss,
    dispose() {
      weights.dispose();
      pod.dispose();
    },
  };
}
