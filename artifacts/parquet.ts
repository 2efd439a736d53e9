export type Cell = number | string | boolean;
export type Row = Record<string, Cell | undefined>;

/** A column takes the type of its values, and is text where they differ. */
export async function writeTable(path: string, rows: readonly Row[]): Promise<void> {
  const { ParquetSchema, ParquetWriter } = (await import('@dsnp/parquetjs')).default;
  const names = [...new Set(rows.flatMap((row) => Object.keys(row)))];
  const types = names.map((name) => columnType(rows.map((row) => row[name])));
  // The library reads commas in a column's name as a path, so they cannot be stored.
  const stored = names.map((name) => name.replaceAll(',', ';'));
  const fields = stored.map((name, column) => [name, { type: types[column], optional: true }]);
  const writer = await ParquetWriter.openFile(new ParquetSchema(Object.fromEntries(fields)), path);
  for (const row of rows) {
    const cells = names.map((name, column) => {
      const cell = row[name];
      return [stored[column], types[column] === 'UTF8' ? cell?.toString() : cell];
    });
    await writer.appendRow(Object.fromEntries(cells));
  }
  await writer.close();
}

export async function readTable<Shape = Row>(path: string): Promise<Shape[]> {
  const { asyncBufferFromFile, parquetReadObjects } = await import('hyparquet');
  const rows = await parquetReadObjects({ file: await asyncBufferFromFile(path) });
  return rows.map(
    (row) => Object.fromEntries(Object.entries(row).map(([name, cell]) => [name, cell ?? undefined])) as Shape,
  );
}

function columnType(cells: (Cell | undefined)[]): 'DOUBLE' | 'BOOLEAN' | 'UTF8' {
  const present = cells.filter((cell) => cell !== undefined);
  if (present.every((cell) => typeof cell === 'number')) return 'DOUBLE';
  return present.every((cell) => typeof cell === 'boolean') ? 'BOOLEAN' : 'UTF8';
}
