import { writeParquet } from '../formats/out/parquet.ts';

export type Cell = number | string | boolean;
export type Row = Record<string, Cell | undefined>;

/** A column takes the type of its values, and is text where they differ. */
export async function writeTable(path: string, rows: readonly Row[]): Promise<void> {
  const names = [...new Set(rows.flatMap((row) => Object.keys(row)))];
  const columns = names.map((name) => ({ name, type: columnType(rows.map((row) => row[name])) }));
  await writeParquet(path, columns, [rows.map((row) => names.map((name) => row[name]))]);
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
