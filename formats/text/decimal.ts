import { type Decimal, isNumber, type Separator } from './cells.ts';
import type { LayoutHints, Row } from './layout.ts';
import { excerpt, lineError } from './lines.ts';

/** Such as 1,234 and 1.234, which are a thousand times apart in different countries. */
const MAY_BE_GROUPED = /^\D?[1-9]\d{0,2}[.,]\d{3}$/;

export function chooseDecimal(bytes: Buffer, body: Row[], separator: Separator): Decimal {
  const marked = body.flatMap(({ cells }) => cells.filter((cell) => /[.,]/.test(cell) && isNumber(cell)));
  if (marked.length === 0) {
    return separator !== ',' && bytes.includes(',', body[0].start) && !bytes.includes('.', body[0].start) ? ',' : '.';
  }
  const telling = marked.filter((cell) => !MAY_BE_GROUPED.test(cell)).map(decimalOf);
  if (telling.length > 0) return 2 * telling.filter((mark) => mark === ',').length > telling.length ? ',' : '.';
  const commas = marked.filter((cell) => cell.includes(','));
  if (commas.length === 0) return '.';
  // Spreadsheets separate by semicolons where the comma is the decimal mark.
  if (separator === ';' && commas.length === marked.length) return ',';
  const row = body.find(({ cells }) => cells.includes(commas[0])) ?? body[0];
  throw ambiguous(bytes, row, `${excerpt(commas[0])}, whose comma may mark decimals or thousands`);
}

/** Whether what looks like two columns of whole numbers is one column with decimal commas. */
export function isSplitNumber(
  bytes: Buffer,
  { above, body }: { above: Row[]; body: Row[] },
  hints: LayoutHints,
): boolean {
  if (!body.every(({ text }) => /^\s*[-+]?\d+(,\d+(e[-+]?\d+)?)?\s*$/i.test(text))) return false;
  if (hints.decimal) return hints.decimal === ',';
  const header = above.at(-1);
  if (header) return header.cells.length === 1;
  if (hints.oneColumn || body.some(({ text }) => /,0\d/.test(text) || !text.includes(','))) return true;
  throw ambiguous(bytes, body[0], `${excerpt(body[0].text)}, which may be one number or two`);
}

/** The last mark of a number is the decimal one, unless it is there twice. */
function decimalOf(cell: string): Decimal {
  const last = cell.lastIndexOf(',') > cell.lastIndexOf('.') ? ',' : '.';
  if (cell.indexOf(last) === cell.lastIndexOf(last)) return last;
  return last === ',' ? '.' : ',';
}

function ambiguous(bytes: Buffer, row: Row, what: string): Error {
  return lineError(bytes, row.start, `has ${what}. Set \`decimal\` to "," or ".", whichever the file has.`);
}
