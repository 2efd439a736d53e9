import { closeSync, openSync, writeFileSync } from 'node:fs';
import { open } from 'node:fs/promises';
import {
  type AsyncRecordBatchFileReader,
  Field,
  FixedSizeList,
  Float32,
  makeData,
  RecordBatch,
  RecordBatchFileWriter,
  RecordBatchReader,
  Schema,
  Struct,
} from 'apache-arrow';

const BATCH_BYTES = 1 << 20;

/** Whole rows, column by column: each array is (row, that column's width). */
export type Rows<Column extends string> = Record<Column, Float32Array>;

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

/** Reads only the batches that hold the given rows. */
export async function readRows<Column extends string>(
  path: string,
  start: number,
  count: number,
): Promise<Rows<Column>> {
  const file = await open(path);
  try {
    const reader = (await (await RecordBatchReader.from(file)).open()) as AsyncRecordBatchFileReader;
    const batchRows = Number(reader.schema.metadata.get('batchRows'));
    const fields = reader.schema.fields as Field<FixedSizeList<Float32>>[];
    const columns = fields.map(({ type }) => new Float32Array(count * type.listSize));
    for (let row = start; row < start + count; ) {
      const batch = await reader.readRecordBatch(Math.floor(row / batchRows));
      const skipped = row % batchRows;
      const taken = Math.min(start + count - row, (batch?.numRows ?? 0) - skipped);
      if (!batch || taken <= 0) throw new RangeError(`${path} has no row ${row}`);
      for (const [column, { type }] of fields.entries()) {
        const values = batch.data.children[column].children[0].values as Float32Array;
        const width = type.listSize;
        columns[column].set(values.subarray(skipped * width, (skipped + taken) * width), (row - start) * width);
      }
      row += taken;
    }
    return Object.fromEntries(fields.map(({ name }, column) => [name, columns[column]])) as Rows<Column>;
  } finally {
    await file.close();
  }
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
