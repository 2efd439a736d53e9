import { createHash } from 'node:crypto';
import { type FileHandle, open } from 'node:fs/promises';
import {
  Field,
  FixedSizeList,
  Float32,
  makeData,
  RecordBatch,
  RecordBatchFileWriter,
  Schema,
  Struct,
} from 'apache-arrow';
import { openRows, type Rows } from './arrow-row-reader.ts';
import { noteWritten } from './seal.ts';

export type { Rows };

const BATCH_BYTES = 1 << 20;

/**
 * Streams rows into an Arrow IPC file with a fixed-size list column per entry of `widths`, and returns their count.
 * Batches are of one size however the rows arrive, so the bytes depend on the data alone and a row is found by division.
 */
export async function writeRows<Column extends string>(
  path: string,
  widths: Record<Column, number>,
  source: AsyncIterable<Rows<Column>> | Iterable<Rows<Column>>,
): Promise<number> {
  const names = Object.keys(widths) as Column[];
  const rowBytes = 4 * names.reduce((sum, name) => sum + widths[name], 0);
  const batchRows = Math.max(1, Math.floor(BATCH_BYTES / rowBytes));
  const fields = names.map(
    (name) => new Field(name, new FixedSizeList(widths[name], new Field('item', new Float32()))),
  );
  const schema = new Schema(fields, new Map([['batchRows', String(batchRows)]]));
  const pending = names.map((name) => new Float32Array(batchRows * widths[name]));
  const file = await open(path, 'w');
  try {
    const writer = new DirectFileWriter(file);
    writer.reset(undefined, schema);
    const flush = (columns: Float32Array[], length: number): Promise<void> => {
      const children = fields.map(({ type }, column) => {
        const data = columns[column].subarray(0, length * type.listSize);
        return makeData({ type, length, child: makeData({ type: new Float32(), data }) });
      });
      writer.write(new RecordBatch(schema, makeData({ type: new Struct(fields), length, children })));
      return writer.drain();
    };
    let total = 0;
    for await (const rows of source) {
      const count = rows[names[0]].length / widths[names[0]];
      for (let row = 0; row < count; ) {
        const filled = total % batchRows;
        const taken = Math.min(count - row, batchRows - filled);
        const parts = names.map((name) => rows[name].subarray(row * widths[name], (row + taken) * widths[name]));
        const isWhole = taken === batchRows;
        if (!isWhole)
          for (const [column, part] of parts.entries()) pending[column].set(part, filled * widths[names[column]]);
        row += taken;
        total += taken;
        if (total % batchRows === 0) await flush(isWhole ? parts : pending, batchRows);
      }
    }
    if (total % batchRows > 0) await flush(pending, total % batchRows);
    writer.finish();
    await writer.drain();
    noteWritten(path, { sha256: writer.hash.digest('hex'), bytes: (await file.stat()).size });
    return total;
  } finally {
    await file.close();
  }
}

export async function readRows<Column extends string>(
  path: string,
  start: number,
  count: number,
): Promise<Rows<Column>> {
  return (await openRows<Column>(path)).read(start, count);
}

/** Arrow's own sinks queue the whole file in memory. This one holds only what came since the last `drain`. */
class DirectFileWriter extends RecordBatchFileWriter {
  readonly hash = createHash('sha256');
  private readonly chunks: Uint8Array[] = [];

  constructor(private readonly file: FileHandle) {
    super();
  }

  /** The chunks are hashed while another thread writes them. */
  async drain(): Promise<void> {
    const chunks = this.chunks.splice(0);
    const written = this.file.writev(chunks);
    for (const chunk of chunks) this.hash.update(chunk);
    const { bytesWritten } = await written;
    // A write falls short when the disk fills up, and only the next one says so.
    if (bytesWritten < chunks.reduce((sum, { length }) => sum + length, 0))
      await this.file.writeFile(Buffer.concat(chunks).subarray(bytesWritten));
  }

  protected override _write(chunk: Uint8Array): this {
    if (this._started && chunk?.byteLength) {
      this.chunks.push(new Uint8Array(chunk.buffer, chunk.byteOffset, chunk.byteLength));
      this._position += chunk.byteLength;
    }
    return this;
  }
}
