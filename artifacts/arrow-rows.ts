import { closeSync, openSync, writeFileSync } from 'node:fs';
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
  const file = openSync(path, 'w');
  try {
    const writer = new DirectFileWriter(file);
    writer.reset(undefined, schema);
    const flush = (length: number): void => {
      const children = fields.map(({ type }, column) => {
        const data = pending[column].subarray(0, length * type.listSize);
        return makeData({ type, length, child: makeData({ type: new Float32(), data }) });
      });
      writer.write(new RecordBatch(schema, makeData({ type: new Struct(fields), length, children })));
    };
    let total = 0;
    for await (const rows of source) {
      const count = rows[names[0]].length / widths[names[0]];
      for (let row = 0; row < count; ) {
        const filled = total % batchRows;
        const taken = Math.min(count - row, batchRows - filled);
        for (const [column, name] of names.entries()) {
          const width = widths[name];
          pending[column].set(rows[name].subarray(row * width, (row + taken) * width), filled * width);
        }
        row += taken;
        total += taken;
        if (total % batchRows === 0) flush(batchRows);
      }
    }
    if (total % batchRows > 0) flush(total % batchRows);
    writer.finish();
    return total;
  } finally {
    closeSync(file);
  }
}

export async function readRows<Column extends string>(
  path: string,
  start: number,
  count: number,
): Promise<Rows<Column>> {
  return (await openRows<Column>(path)).read(start, count);
}

/** Arrow's own sinks queue the whole file in memory. This one puts each piece on disk as it comes. */
class DirectFileWriter extends RecordBatchFileWriter {
  constructor(private readonly file: number) {
    super();
  }

  protected override _write(chunk: Uint8Array): this {
    if (this._started && chunk?.byteLength) {
      writeFileSync(this.file, new Uint8Array(chunk.buffer, chunk.byteOffset, chunk.byteLength));
      this._position += chunk.byteLength;
    }
    return this;
  }
}
