import { knownUnit, type Label, parseLabel } from '../labels.ts';
import { isComment, isNumber, type Separator, splitCells, withoutEmptyEnd } from './cells.ts';
import type { ColumnKind, Row } from './layout.ts';
import { lineError } from './lines.ts';

/** Rules, units and remarks may stand between a header and its table. */
const SEARCHED_LINES = 4;

/** The nearest line above the table that has a name for each column, with the units from a row below it. */
export function findLabels(
  bytes: Buffer,
  above: Row[],
  typical: Row,
  kinds: ColumnKind[],
  separator: Separator,
): Label[] | undefined {
  const candidates = above.slice(-SEARCHED_LINES).filter(({ text, cells }) => /\w/.test(text) && !isRemark(cells));
  const unitsRow =
    candidates.length > 1 && isUnitsRow(candidates[candidates.length - 1]) ? candidates.pop() : undefined;
  const units = unitsRow ? splitCells(withoutCommentMark(unitsRow.text), separator) : [];
  const needed = kinds.findLastIndex((kind) => kind !== 'empty') + 1;
  const fits = (names: string[]): boolean => {
    const named = withoutEmptyEnd(names).length;
    return names.length >= needed && 2 * named > needed && named <= kinds.length;
  };
  for (const { text } of candidates.toReversed()) {
    const names = readingsOf(text, separator).find(fits);
    if (names) return kinds.map((_, column) => parseLabel(names[column] ?? '', units[column]));
  }
  const nearest = candidates.at(-1);
  const named = withoutEmptyEnd(nearest?.cells ?? []).length;
  if (!nearest || named < 3 || isComment(nearest.text) || (separator === ' ' && !/^\s*"?x\b/i.test(nearest.text))) {
    return undefined;
  }
  throw lineError(
    bytes,
    nearest.start,
    `names ${named} columns, but the rows below it have ${typical.cells.length}. Give each column one name, ` +
      'and do not use commas both between cells and inside numbers. If the line is a title, start it with #.',
  );
}

/** Channels may be headed by their numbers: `time,101,102`, or pandas' `0,1,2` and `,0`. */
export function isNumberedHeader({ cells }: Row, below: Row[]): boolean {
  const numbers = cells.filter(isNumber);
  if (cells.join() === ',0') return true;
  const steps = numbers.slice(1).map((cell, index) => Number(cell) - Number(numbers[index]));
  if (below.length === 0 || numbers.length < 2 || !numbers.every(isWhole) || steps.some((step) => step <= 0))
    return false;
  if (!isNumber(cells[0]) && isNumber(below[0].cells[0])) return true;
  const counts = numbers.length > 2 && Number(numbers[0]) <= 1 && steps.every((step) => step === 1);
  return counts && below.every((row) => 2 * row.cells.filter(isWhole).length < numbers.length);
}

/** The ways to cut a header. Its names may hold spaces or commas, and NumPy lets it have its own separator. */
function readingsOf(line: string, separator: Separator): string[][] {
  const text = withoutCommentMark(line);
  const cells = splitCells(text, separator);
  const words = joinWhere(splitCells(text, ' '), ' ', (_, word) => /^[[(]/.test(word));
  if (separator === ' ') {
    const spaced = [/\s{2,}|\t/, /(?<=[\])])\s+/, /\s*,\s*/].map((gap) => text.trim().split(gap));
    return [words, ...spaced, joinWhere(words, ' ', (_, word) => knownUnit(word) !== undefined)];
  }
  const whole = joinWhere(cells, separator, (name) => /\([^)]*$/.test(name));
  return [whole, cells, ...(isComment(line) ? [words, splitCells(text, ',')] : [])];
}

function joinWhere(cells: string[], glue: string, continues: (name: string, cell: string) => boolean): string[] {
  const names: string[] = [];
  for (const cell of cells) {
    names.push(names.length > 0 && continues(names[names.length - 1], cell) ? names.pop() + glue + cell : cell);
  }
  return names;
}

function isUnitsRow({ cells }: Row): boolean {
  const filled = cells.map(withoutCommentMark).filter(Boolean);
  return 2 * filled.filter((cell) => /^([[(].*[\])]|-)$/.test(cell) || knownUnit(cell)).length >= filled.length;
}

/** Such as `Date: 3 May`, `sep=;` and `Rate,512`. */
function isRemark(cells: string[]): boolean {
  const filled = withoutEmptyEnd(cells);
  return /^(?!Unnamed)[^[(]*(: |:$|=)/.test(cells[0]) || (filled.length === 2 && /^\d/.test(filled[1]));
}

const withoutCommentMark = (text: string): string => text.replace(/^\uFEFF? *(#+|%+|\/\/) */, '');
const isWhole = (cell: string): boolean => /^\d+$/.test(cell);
