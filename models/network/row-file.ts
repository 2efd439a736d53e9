import { closeSync, openSync, readSync, writeFileSync } from 'node:fs';
import type { Tensor } from '@tensorflow/tfjs-core';
import { tf } from '../../runtime/tensorflow.ts';

/** Examples in a scratch file, so that memory does not grow with their number. The system caches what fits. */
export class RowFile {
  private readonly file: number;
  private buffer = new Float32Array();

  constructor(
    path: string,
    private readonly rowShape: number[],
  ) {
    this.file = openSync(path, 'w+');
  }

  append(rows: Tensor): void {
    writeFileSync(this.file, rows.dataSync());
  }

  /** The tensor is valid until the next call, which reuses its memory. */
  take(rows: Int32Array): Tensor {
    const width = tf.util.sizeFromShape(this.rowShape);
    if (this.buffer.length !== rows.length * width) this.buffer = new Float32Array(rows.length * width);
    const bytes = width * Float32Array.BYTES_PER_ELEMENT;
    for (const [place, row] of rows.entries()) readSync(this.file, this.buffer, place * bytes, bytes, row * bytes);
    return tf.tensor(this.buffer, [rows.length, ...this.rowShape]);
  }

  close(): void {
    closeSync(this.file);
  }
}
