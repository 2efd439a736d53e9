import type { Layout } from './layout.ts';
import { CR, LF, lineAt } from './lines.ts';
import { UnusualLines } from './unusual-lines.ts';

const [TAB, SPACE, QUOTE, PLUS, MINUS, ZERO, UPPER_A, LOWER_A, LOWER_E, LOWER_N] = Buffer.from('\t "+-0Aaen');
const LOWER_CASE_BIT = 32;
const POWERS_OF_TEN = Float64Array.from({ length: 64 }, (_, power) => Number(`1e${power}`));
/** Up to these, digits and power of ten are both exact in double precision, so one operation rounds correctly. */
const EXACT_DIGITS = 2 ** 53;
const EXACT_POWER = 22;

export interface ScanOptions {
  /** Refuse empty cells, NaN and infinity. */
  finite?: boolean;
  /** Holds the result if it is large enough. */
  spare?: ArrayBufferLike;
}

/** The numbers in the given columns of a table's body, as (row, column). No column may be given twice. */
export function scanRows(bytes: Buffer, layout: Layout, columns: number[], options: ScanOptions = {}): Float64Array {
  const { finite = false, spare = new ArrayBuffer(1 << 16) } = options;
  const slots = Int32Array.from({ length: layout.width }, (_, column) => columns.indexOf(column));
  const unusual = new UnusualLines(bytes, layout, columns, finite);
  const cursor = { at: layout.bodyStart, filled: 0 };
  let values = new Float64Array(spare);
  while (cursor.at < bytes.length) {
    if (cursor.filled + columns.length > values.length) {
      const expected = (cursor.filled * bytes.length) / (cursor.at + 1);
      const larger = new Float64Array(Math.ceil(Math.min(1.1 * expected, 16 * values.length)) + 4 * columns.length);
      larger.set(values.subarray(0, cursor.filled));
      values = larger;
    }
    if (!unusual.pastEnd && scanPlainRows(bytes, layout, slots, columns.length, finite, values, cursor)) continue;
    const line = lineAt(bytes, cursor.at);
    const row = unusual.read(line) ?? [];
    values.set(row, cursor.filled);
    cursor.filled += row.length;
    cursor.at = line.next;
  }
  return values.subarray(0, cursor.filled);
}

/**
 * Reads rows until the text ends or `values` is full, and returns false at a line that is anything but plain numbers.
 * Nearly all the time of reading text is spent here, which is why it is one loop with no calls.
 */
function scanPlainRows(
  bytes: Buffer,
  layout: Layout,
  slots: Int32Array,
  count: number,
  finite: boolean,
  values: Float64Array,
  cursor: { at: number; filled: number },
): boolean {
  const separator = layout.separator.charCodeAt(0);
  const loose = separator === SPACE;
  const padding = separator === TAB ? SPACE : TAB;
  const point = layout.decimal === layout.separator ? -1 : layout.decimal.charCodeAt(0);
  const quote = point < 0 ? -1 : QUOTE;
  const startsWithNumber = layout.kinds[0] !== 'text';
  const last = slots.length - 1;
  let { at, filled } = cursor;
  while (at < bytes.length && filled + count <= values.length) {
    let byte = 0;
    for (let column = 0; column <= last; column++) {
      byte = bytes[at];
      while (byte === SPACE || byte === padding) byte = bytes[++at];
      const slot = slots[column];
      if (slot < 0) {
        const isWord = byte >= UPPER_A || (byte > SPACE && byte < PLUS && byte !== QUOTE);
        if (column === 0 && startsWithNumber && isWord) return false;
        if (byte === QUOTE)
          do byte = bytes[++at];
          while (byte !== QUOTE && byte > CR);
        while (byte !== separator && byte > CR) byte = bytes[++at];
      } else {
        if (byte === quote) byte = bytes[++at];
        const negative = byte === MINUS;
        if (negative || byte === PLUS) byte = bytes[++at];
        const first = at;
        let value = 0;
        let power = 0;
        for (; (byte - ZERO) >>> 0 < 10; byte = bytes[++at]) value = value * 10 + (byte - ZERO);
        if (byte === point) {
          const fraction = ++at;
          for (byte = bytes[at]; (byte - ZERO) >>> 0 < 10; byte = bytes[++at]) value = value * 10 + (byte - ZERO);
          power = fraction - at;
          if (at === first + 1) return false;
        } else if (at === first) {
          if (finite || (byte | LOWER_CASE_BIT) !== LOWER_N || (bytes[++at] | LOWER_CASE_BIT) !== LOWER_A) return false;
          if ((bytes[++at] | LOWER_CASE_BIT) !== LOWER_N) return false;
          byte = bytes[++at];
          value = Number.NaN;
        }
        if ((byte | LOWER_CASE_BIT) === LOWER_E) {
          const downward = bytes[++at] === MINUS;
          if (downward || bytes[at] === PLUS) at++;
          const digits = at;
          let exponent = 0;
          for (byte = bytes[at]; (byte - ZERO) >>> 0 < 10; byte = bytes[++at]) exponent = exponent * 10 + (byte - ZERO);
          if (at === digits || at > digits + 3) return false;
          power += downward ? -exponent : exponent;
        }
        const size = power < 0 ? -power : power;
        if (size >= POWERS_OF_TEN.length) return false;
        const inexact = value >= EXACT_DIGITS || size > EXACT_POWER;
        value = power < 0 ? value / POWERS_OF_TEN[size] : value * POWERS_OF_TEN[size];
        // Longer numbers come out a few bits off, which shows in single precision only beside a rounding boundary.
        if (inexact && Math.fround(value * (1 - 1e-14)) !== Math.fround(value * (1 + 1e-14))) return false;
        values[filled + slot] = negative ? -value : value;
        if (byte === quote) byte = bytes[++at];
      }
      if (byte === separator && column < last) at++;
      else {
        const end = at;
        while (byte === SPACE || byte === padding) byte = bytes[++at];
        if (column === last) break;
        if (byte === separator) at++;
        else if (!loose || at === end) return false;
      }
    }
    if (byte !== LF && byte !== CR) return false;
    at += byte === CR && bytes[at + 1] === LF ? 2 : 1;
    filled += count;
    cursor.at = at;
    cursor.filled = filled;
  }
  return true;
}
