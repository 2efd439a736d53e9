import type { Tensor } from '@tensorflow/tfjs-core';
import { dense } from '../network/layers.ts';
import type { Weights } from '../network/weights.ts';

/** A VAE whose two halves both see the pressure, through one embedding. */
export interface VaeNetwork {
  embed(cp: Tensor): Tensor;
  encode(input: Tensor, embedding: Tensor): { mean: Tensor; logVariance: Tensor };
  /** → (row, coefficient). */
  decode(z: Tensor, embedding: Tensor): Tensor;
}

export function pressureEmbedding(weights: Weights, channels: number, widths: number[]): (cp: Tensor) => Tensor {
  const layers = widths.map((width, index) =>
    dense(weights, `condition.${index}`, widths[index - 1] ?? channels, width),
  );
  return (cp) => layers.reduce((hidden, layer) => layer(hidden).relu(), cp);
}

/** Decodes one sample of the posterior. Its divergence from the prior is summed over z and averaged over rows. */
export function sampleVae(
  network: VaeNetwork,
  input: Tensor,
  cp: Tensor,
  draw: (shape: number[]) => Tensor,
): { c: Tensor; divergence: Tensor } {
  const embedding = network.embed(cp);
  const { mean, logVariance } = network.encode(input, embedding);
  const spread = logVariance.mul(0.5).exp();
  const divergence = mean
    .square()
    .add(spread.square())
    .sub(logVariance)
    .sub(1)
    .sum()
    .div(2 * mean.shape[0]);
  return { c: network.decode(mean.add(draw(mean.shape).mul(spread)), embedding), divergence };
}
