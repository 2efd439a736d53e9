import { InputError, messageOf } from '../../schemas/errors.ts';
import { checkSize } from '../arrays/array.ts';
import { checkExpansion } from '../arrays/byte-reader.ts';
import { parseLabel } from '../labels.ts';
import { damaged } from '../source.ts';
import { gatherRows } from './memory.ts';
import type { Column, Table } from './table.ts';

export async function parquetTable(path: string): Promise<Table> {
  const { asyncBufferFromFile, parquetMetadataAsync, parquetRead, parquetSchema } = await import('hyparquet');
  const { compressors } = await import('hyparquet-compressors');
  const file = await asyncBufferFromFile(path);
  const metadata = await parquetMetadataAsync(file).catch(refuse);
  checkExpansion(
    file.byteLength,
    metadata.row_groups.reduce((sum, group) => sum + Number(group.total_byte_size), 0),
  );
  const rows = Number(metadata.num_rows);
  const columns = parquetSchema(metadata).children.map(({ element }): Column => {
    const annotation = element.logical_type?.type ?? element.converted_type ?? '';
    const isPlain = /^(FLOAT|DOUBLE|INT32|INT64)$/.test(element.type ?? '') && !/TIME|DATE/.test(annotation);
    const isNumber = (isPlain || /DECIMAL|FLOAT16/.test(annotation)) && !element.name.startsWith('__index_level');
    return { ...parseLabel(element.name), kind: isNumber ? 'number' : 'text' };
  });
  const read = async (wanted: number[]): Promise<Float64Array> => {
    checkSize(rows * wanted.length);
    const chosen = wanted.map((column) => ({
      ...columns[column],
      values: new Float64Array(rows),
      offset: 0,
      stride: 1,
    }));
    const text = chosen.find(({ kind }) => kind === 'text');
    if (text) throw new InputError(`column "${text.text}" does not hold numbers. Leave it out.`);
    const byName = new Map(chosen.map(({ text, values }) => [text, values]));
    await parquetRead({
      file,
      metadata,
      compressors,
      columns: [...byName.keys()],
      onChunk({ columnName, columnData, rowStart }) {
        const numbers = Float64Array.from(columnData as ArrayLike<unknown>, (cell) => Number(cell ?? Number.NaN));
        byName.get(columnName)?.set(numbers, rowStart);
      },
    }).catch(refuse);
    return gatherRows(rows, chosen);
  };
  return { columns, hasHeader: true, read };
}

function refuse(error: unknown): never {
  throw damaged(messageOf(error));
}
