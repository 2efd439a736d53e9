const ROW_GROUP_ROWS = 1 << 15;

export interface ParquetColumn {
  name: string;
  type: 'FLOAT' | 'DOUBLE' | 'BOOLEAN' | 'UTF8';
}

type Rows = readonly (readonly (number | string | boolean | undefined)[])[];

/** Streams batches of rows into a Parquet file. `undefined` becomes null. */
export async function writeParquet(
  path: string,
  columns: readonly ParquetColumn[],
  batches: AsyncIterable<Rows> | Iterable<Rows>,
): Promise<void> {
  const { ParquetSchema, ParquetWriter } = (await import('@dsnp/parquetjs')).default;
  // The library reads commas in a column's name as a path, so they cannot be stored.
  const names = columns.map(({ name }) => name.replaceAll(',', ';'));
  const fields = columns.map(({ type }, column) => [names[column], { type, optional: true }]);
  const writer = await ParquetWriter.openFile(new ParquetSchema(Object.fromEntries(fields)), path);
  writer.setRowGroupSize(ROW_GROUP_ROWS);
  for await (const rows of batches) {
    for (const row of rows) {
      const record: Record<string, unknown> = {};
      for (const [column, cell] of row.entries()) {
        record[names[column]] = columns[column].type === 'UTF8' ? cell?.toString() : cell;
      }
      await writer.appendRow(record);
    }
  }
  await writer.close();
}
