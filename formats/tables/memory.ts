import { InputError } from '../../schemas/errors.ts';
import type { Column } from './table.ts';

/** Where a column's numbers lie: at `offset + row · stride`. */
export interface ColumnValues {
  values: ArrayLike<number>;
  offset: number;
  stride: number;
}

/** What `Table.read` gives, for columns that are in memory. */
export function gatherRows(rows: number, columns: (Column & ColumnValues)[]): Float64Array {
  const gathered = new Float64Array(rows * columns.length);
  for (let row = 0, filled = 0; row < rows; row++) {
    for (const { values, offset, stride, text } of columns) {
      const value = values[offset + row * stride];
      if (!Number.isFinite(value)) {
        throw new InputError(
          `row ${row + 1} has ${value} in column ${text}, where a number is needed. Fill the gap or leave the column out.`,
        );
      }
      gathered[filled++] = value;
    }
  }
  return gathered;
}
