import type { ConvolutionalLayout, LatentMeta } from '../../schemas/artifacts/latent.ts';
import { type AxisResize, axisResize } from './resize.ts';

export type ConvolutionalMeta = LatentMeta<ConvolutionalLayout>;

/** The height and width after the encoder's last convolution, each of which halves them. */
export function coreShape({ grid, layout }: ConvolutionalMeta): [number, number] {
  return [grid.y.length >> layout.encoderWidths.length, grid.x.length >> layout.encoderWidths.length];
}

/** From the decoder's last image to the grid, for rows and for columns. */
export function outputResize(meta: ConvolutionalMeta): [AxisResize, AxisResize] {
  const [height, width] = coreShape(meta).map((size) => size << (meta.layout.decoderWidths.length + 1));
  return [axisResize(height, meta.grid.y.length), axisResize(width, meta.grid.x.length)];
}
