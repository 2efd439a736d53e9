import type { Grid } from '../../schemas/artifacts/flow.ts';
import type { ConvolutionalLayout, LatentMeta } from '../../schemas/artifacts/latent.ts';
import { InputError } from '../../schemas/errors.ts';
import type { ConvolutionalSettings } from '../../schemas/steps/train-vae.ts';
import { type AxisResize, axisResize } from './resize.ts';

export type ConvolutionalMeta = LatentMeta<ConvolutionalLayout>;

const SMALLEST_CORE = 5;
/** A checkpoint holds each weight four times, and must stay under 2 GiB. */
const MOST_WEIGHTS = 120e6;

export function convolutionalLayout({ x, y }: Grid, settings: ConvolutionalSettings): ConvolutionalLayout {
  const { conditionWidths, encoderWidths: widths, hiddenWidth, decoderWidths, output, latentDim } = settings;
  const shorter = Math.min(x.length, y.length);
  const fitting = widths.filter((_, index) => shorter >> (index + 1) >= SMALLEST_CORE).length;
  const depth = settings.depth ?? Math.max(1, fitting);
  if (shorter >> depth === 0) {
    throw new InputError(
      `A grid of ${y.length} × ${x.length} points can be halved ${Math.floor(Math.log2(shorter))} times, ` +
        `and depth is ${depth}. Lower depth, or use the modal form, which takes any grid.`,
    );
  }
  const encoderWidths = Array.from({ length: depth }, (_, index) => widths[Math.min(index, widths.length - 1)]);
  const denseWeights =
    (y.length >> depth) * (x.length >> depth) * encoderWidths[depth - 1] * (hiddenWidth + 2 * latentDim);
  if (denseWeights > MOST_WEIGHTS) {
    throw new InputError(
      `With ${depth} convolutions on this grid the dense layers have ${Math.round(denseWeights / 1e6)} million ` +
        `weights, and the limit is ${MOST_WEIGHTS / 1e6} million. Raise depth or lower hiddenWidth.`,
    );
  }
  if (decoderWidths.length > depth + 1) {
    throw new InputError(
      `The decoder would draw an image far larger than the grid. After ${depth} convolutions, decoderWidths ` +
        `takes at most ${depth + 1} widths.`,
    );
  }
  return { form: 'convolutional', conditionWidths, encoderWidths, hiddenWidth, decoderWidths, output };
}

/** The height and width after the encoder's last convolution, each of which halves them. */
export function coreShape({ grid, layout }: ConvolutionalMeta): [number, number] {
  return [grid.y.length >> layout.encoderWidths.length, grid.x.length >> layout.encoderWidths.length];
}

/** From the decoder's last image to the grid, for rows and for columns. */
export function outputResize(meta: ConvolutionalMeta): [AxisResize, AxisResize] {
  const [height, width] = coreShape(meta).map((size) => size << (meta.layout.decoderWidths.length + 1));
  return [axisResize(height, meta.grid.y.length), axisResize(width, meta.grid.x.length)];
}
