import { InputError } from '../../schemas/errors.ts';
import { listLabels } from '../labels.ts';
import { type Column, columnOf, type Table } from './table.ts';

export type HeadedColumn = Column & { values: Float64Array };

/** For each key, the column whose plain name matches. `example` is a header that would do. */
export async function readHeaded<Key extends string>(
  { columns, hasHeader, read }: Table,
  names: Record<Key, RegExp>,
  example: string,
): Promise<Record<Key, HeadedColumn>> {
  const keys = Object.keys(names) as Key[];
  const indices = keys.map((key) => columns.findIndex(({ name }) => names[key].test(name)));
  const missing = keys.filter((_, place) => indices[place] < 0);
  if (missing.length > 0) {
    const found = hasHeader ? `no column ${missing.join(' or ')} among ${listLabels(columns)}` : 'no header';
    throw new InputError(`it has ${found}. Head its columns like this: ${example}`);
  }
  const values = await read(indices);
  const entries = keys.map((key, place) => [
    key,
    { ...columns[indices[place]], values: columnOf(values, keys.length, place) },
  ]);
  return Object.fromEntries(entries);
}
