import type { Container } from '../arrays/array.ts';
import { containerOpener, fileHead } from '../arrays/open.ts';
import { isLabview, labviewLayout } from '../text/labview.ts';
import { detectLayout, type Layout, type LayoutHints } from '../text/layout.ts';
import { loadText } from '../text/lines.ts';
import { scanRows } from '../text/scanner.ts';
import { type ArrayChoice, arrayTable, MOST_USUAL_TAPS } from './arrays.ts';
import { parquetTable } from './parquet.ts';
import { type Column, numberedColumn, type Table } from './table.ts';

export interface TableOptions extends LayoutHints, ArrayChoice {
  scratch: string;
}

/** Tells the format by the file's content. */
export async function openTable(path: string, options: TableOptions): Promise<Table> {
  const head = fileHead(path);
  if (head.startsWith('PAR1')) return parquetTable(path);
  const container = await containerOpener(head)?.(path, options.scratch);
  if (container) return arrayTable(container, options).finally(container.close);
  const bytes = loadText(path);
  const { layout, clock } = isLabview(head)
    ? labviewLayout(bytes, options.decimal)
    : { layout: detectLayout(bytes, options), clock: undefined };
  const mayBeTurned = !layout.labels && layout.width > MOST_USUAL_TAPS && layout.kinds[0] === 'number';
  if (options.timeAxis === 'columns' || (mayBeTurned && !options.timeAxis))
    return arrayTable(matrixOf(bytes, layout), options);
  return {
    columns: columnsOf(layout),
    hasHeader: layout.labels !== undefined,
    clock,
    read: async (columns) => scanRows(bytes, layout, columns, { finite: true }),
  };
}

export function columnsOf({ kinds, labels }: Layout): Column[] {
  return kinds.map((kind, column) => (labels?.[column] ? { ...labels[column], kind } : numberedColumn(column, kind)));
}

/** A table's numbers as a file's one array, which can be read along either axis. */
function matrixOf(bytes: Buffer, layout: Layout): Pick<Container, 'arrays' | 'format'> {
  const columns = [...layout.kinds.keys()].filter((column) => layout.kinds[column] === 'number');
  const values = scanRows(bytes, layout, columns, { finite: true });
  async function* chunks(): AsyncGenerator<Float64Array> {
    yield values;
  }
  const shape = [values.length / columns.length, columns.length];
  return { format: 'npy', arrays: new Map([['array', { shape, columnMajor: false, chunks }]]) };
}
