import { parseLabel } from '../labels.ts';
import { damaged } from '../source.ts';
import { type Decimal, parseNumber, splitCells } from './cells.ts';
import type { ColumnKind, Layout } from './layout.ts';
import { type Line, linesOf } from './lines.ts';

export function isLabview(head: string): boolean {
  return /^\W*LabVIEW Measurement/i.test(head.replace(/^[^ -~]+/, ''));
}

/** A LabVIEW measurement file. Its segments continue one record, so their headers are passed over. */
export function labviewLayout(bytes: Buffer, given?: Decimal): { layout: Layout; startS?: number; rateHz?: number } {
  const header: string[] = [];
  let firstRow: Line | undefined;
  for (const line of linesOf(bytes)) {
    if (!/^"?X_Value/i.test(header.at(-1) ?? '')) header.push(line.text);
    else if (/\d/.test(line.text)) firstRow = line;
    if (firstRow) break;
  }
  if (!firstRow) throw damaged('it has no X_Value line with data below it');
  const separator = (/^"?X_Value"?([\t,;])/i.exec(header[header.length - 1])?.[1] ?? '\t') as '\t' | ',' | ';';
  const rows = header.map((text) => splitCells(text, separator));
  const field = (key: string): string[] => rows.findLast(([name]) => name.toLowerCase() === key) ?? [];
  const first = splitCells(firstRow.text, separator);
  const stated = field('decimal_separator')[1] ?? (/\d,\d/.test(field('delta_x').join(' ')) ? ',' : '.');
  const decimal = given ?? (stated === ',' ? ',' : '.');
  const units = field('y_unit_label');
  let unit = '';
  const labels = field('x_value').map((name, column) => {
    // With a time column before each channel, a channel's header fields stand above that column.
    const isTime = /^X_Value$/i.test(name);
    const own = units[column] || unit;
    unit = isTime && column > 0 ? units[column] : '';
    return parseLabel(name, isTime || /^Comment$/i.test(name) ? '' : own);
  });
  const kinds = first.map((cell, column): ColumnKind => {
    const isText = !labels[column] || labels[column].name === 'comment';
    return isText || cell === '' ? 'text' : 'number';
  });
  const number = (key: string) => parseNumber(field(key)[1] ?? '', decimal);
  const stepS = number('delta_x');
  const layout: Layout = {
    separator,
    decimal,
    width: kinds.length,
    kinds,
    labels,
    preamble: header.join('\n'),
    bodyStart: firstRow.start,
    skipped: /^"?(?!nan|inf)[a-z*]/i,
  };
  return { layout, startS: number('x0') || 0, rateHz: stepS ? 1 / stepS : undefined };
}
