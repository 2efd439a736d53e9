import type { Mirror } from '../../schemas/artifacts/dataset.ts';
import type { Frames } from '../../schemas/flow.ts';

/** The mirror image of each frame, on a grid `width` points wide. NaN where the image lies off the grid. */
export function mirrorFrames({ u, v }: Frames, width: number, { rows }: Pick<Mirror, 'rows'>): Frames {
  return { u: mirrorField(u, width, rows, 1), v: mirrorField(v, width, rows, -1) };
}

/** The mirror image of any array whose last axis is the channel. */
export function mirrorPressure(cp: Float32Array, { channels }: Pick<Mirror, 'channels'>): Float32Array {
  const image = new Float32Array(cp.length);
  for (let row = 0; row < cp.length; row += channels.length) {
    for (let channel = 0; channel < channels.length; channel++) image[row + channel] = cp[row + channels[channel]];
  }
  return image;
}

export function mirrorField(field: Float32Array, width: number, rows: readonly number[], sign: 1 | -1): Float32Array {
  const image = new Float32Array(field.length).fill(Number.NaN);
  for (let frame = 0; frame < field.length; frame += width * rows.length) {
    for (const [row, source] of rows.entries()) {
      if (source < 0) continue;
      const [below, above] = [frame + Math.floor(source) * width, frame + Math.ceil(source) * width];
      const share = source % 1;
      const target = frame + row * width;
      for (let x = 0; x < width; x++) {
        image[target + x] = sign * (field[below + x] + share * (field[above + x] - field[below + x]));
      }
    }
  }
  return image;
}
