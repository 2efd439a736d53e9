import { basename, extname } from 'node:path';
import { writeCsv } from '../../formats/out/csv.ts';
import { writeHdf5 } from '../../formats/out/hdf5.ts';
import { writeMat } from '../../formats/out/mat.ts';
import { writeNpz } from '../../formats/out/npz.ts';
import { writeParquet } from '../../formats/out/parquet.ts';
import { type Table, tableOf } from '../../formats/out/table.ts';
import { writeTecplot } from '../../formats/out/tecplot.ts';
import { isField, type Variable } from '../../formats/out/variable.ts';
import { writeXdmf } from '../../formats/out/xdmf.ts';
import { UsageError } from '../../schemas/errors.ts';
import { suggest } from '../../schemas/suggest.ts';
import type { Contents } from './contents.ts';
import { type Format, formatOf } from './file-formats.ts';

type Writer = (path: string, contents: Contents, table?: string) => Promise<void>;

const PARQUET_TYPE = { float32: 'FLOAT', float64: 'DOUBLE', text: 'UTF8' } as const;

const writers: Record<Format, Writer> = {
  npz: (path, { variables }) => writeNpz(path, variables),
  mat: (path, { variables }) => writeMat(path, variables),
  tecplot: (path, { variables }) => writeTecplot(path, variables, requireField(variables, 'Tecplot')),
  csv: async (path, contents, table) => writeCsv(path, await chosenTable(contents, table)),
  async parquet(path, contents, table) {
    const { columns, batches } = await chosenTable(contents, table);
    const typed = columns.map(({ name, type }) => ({ name, type: PARQUET_TYPE[type] }));
    await writeParquet(path, typed, batches());
  },
  async hdf5(path, { variables }) {
    await writeHdf5(path, variables);
    const field = variables.find(isField);
    // XDMF reads a colon or a bar as the end of the file's name.
    if (!field || /[:|]/.test(basename(path))) return;
    await writeXdmf(`${path.slice(0, -extname(path).length)}.xdmf`, variables, field, basename(path));
  },
};

/** Writes the format that the path's extension names. */
export function writeContents(path: string, contents: Contents, table?: string): Promise<void> {
  return writers[formatOf(path)](path, contents, table);
}

function chosenTable({ variables, tables }: Contents, name = Object.keys(tables)[0]): Promise<Table> {
  if (!Object.hasOwn(tables, name)) {
    throw new UsageError(`This result has no table "${name}". ${suggest(name, Object.keys(tables))}`);
  }
  return tableOf(variables, tables[name]);
}

function requireField(variables: Variable[], format: string): Variable {
  const field = variables.find(isField);
  if (field) return field;
  throw new UsageError(`${format} files hold fields on a grid, and this result has none. Use .csv, .npz or .mat.`);
}
