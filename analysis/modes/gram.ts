import type { Tensor2D } from '@tensorflow/tfjs-core';
import { tf } from '../../runtime/tensorflow.ts';
import { TensorSum } from '../algebra/tensor-sum.ts';
import type { Fluctuations } from './fluctuations.ts';

const PANEL_ROWS = 256;

/** The inner product of every two frames, as (frame, frame). Only panels of the lower triangle are multiplied. */
export async function gramMatrix(fluctuations: Fluctuations): Promise<Float32Array> {
  const { frames } = fluctuations;
  const panels = Array.from({ length: Math.ceil(frames / PANEL_ROWS) }, (_, panel) => {
    const [start, end] = [panel * PANEL_ROWS, Math.min(frames, (panel + 1) * PANEL_ROWS)];
    return { start, end, sum: new TensorSum() };
  });
  const rows = (piece: Tensor2D, start: number, end: number) => tf.slice(piece, [start, 0], [end - start, -1]);
  await fluctuations.forEachPiece((plain, weighted) => {
    for (const { start, end, sum } of panels) {
      tf.tidy(() => sum.add(tf.matMul(rows(plain, start, end), rows(weighted, 0, end), false, true)));
    }
  });
  const gram = new Float32Array(frames * frames);
  for (const { start, end, sum } of panels) {
    const panel = sum.take();
    for (let column = 0; column < end; column++) {
      for (let row = Math.max(start, column); row < end; row++) {
        gram[row * frames + column] = gram[column * frames + row] = panel[(row - start) * end + column];
      }
    }
  }
  return gram;
}
