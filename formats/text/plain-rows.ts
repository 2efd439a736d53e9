import type { Layout } from './layout.ts';

/**
 * An enum is compiled to literals, where constants would be loaded again for each byte.
 * Setting the bit of `Space` turns a letter into lower case.
 */
enum Byte {
  Tab = 9,
  Lf = 10,
  Cr = 13,
  Space = 32,
  Quote = 34,
  Plus = 43,
  Minus = 45,
  Zero = 48,
  UpperA = 65,
  LowerA = 97,
  LowerE = 101,
  LowerN = 110,
}

const POWERS_OF_TEN = Float64Array.from({ length: 64 }, (_, power) => Number(`1e${power}`));

/** Up to these, digits and power of ten are both exact in double precision, so one operation rounds correctly. */
enum Exact {
  Digits = 2 ** 53,
  Power = 22,
  Int32Digits = 9,
}

/**
 * Reads rows until the text ends or `values` is full, and returns false at a line that is anything but plain numbers.
 * Nearly all the time of reading text is spent here, which is why it is one loop.
 */
export function scanPlainRows(
  bytes: Buffer,
  layout: Layout,
  slots: Int32Array,
  count: number,
  finite: boolean,
  values: Float64Array,
  cursor: { at: number; filled: number },
): boolean {
  const separator = layout.separator.charCodeAt(0);
  const loose = separator === Byte.Space;
  const padding = separator === Byte.Tab ? Byte.Space : Byte.Tab;
  const point = layout.decimal === layout.separator ? -1 : layout.decimal.charCodeAt(0);
  const quote = point < 0 ? -1 : Byte.Quote;
  const startsWithNumber = layout.kinds[0] !== 'text';
  const last = slots.length - 1;
  const powers = POWERS_OF_TEN;
  let { at, filled } = cursor;
  while (at < bytes.length && filled + count <= values.length) {
    let byte = 0;
    for (let column = 0; column <= last; column++) {
      byte = bytes[at];
      while (byte === Byte.Space || byte === padding) byte = bytes[++at];
      const slot = slots[column];
      if (slot < 0) {
        const isWord = byte >= Byte.UpperA || (byte > Byte.Space && byte < Byte.Plus && byte !== Byte.Quote);
        if (column === 0 && startsWithNumber && isWord) return false;
        if (byte === Byte.Quote)
          do byte = bytes[++at];
          while (byte !== Byte.Quote && byte > Byte.Cr);
        while (byte !== separator && byte > Byte.Cr) byte = bytes[++at];
      } else {
        if (byte === quote) byte = bytes[++at];
        // Signs are as good as random, so they are handled by arithmetic and not by a branch.
        const negative = +(byte === Byte.Minus);
        at += negative | +(byte === Byte.Plus);
        const first = at;
        let whole = 0;
        let power = 0;
        for (byte = bytes[at]; (byte - Byte.Zero) >>> 0 < 10; byte = bytes[++at])
          whole = (Math.imul(whole, 10) + byte - Byte.Zero) | 0;
        if (byte === point) {
          const fraction = ++at;
          for (byte = bytes[at]; (byte - Byte.Zero) >>> 0 < 10; byte = bytes[++at])
            whole = (Math.imul(whole, 10) + byte - Byte.Zero) | 0;
          power = fraction - at;
          if (at === first + 1) return false;
        }
        let value = at - first - +(power < 0) > Exact.Int32Digits ? longDigits(bytes, first, at) : whole;
        if (at === first) {
          if (finite || !isNan(bytes, at)) return false;
          at += 3;
          byte = bytes[at];
          value = Number.NaN;
        }
        if ((byte | Byte.Space) === Byte.LowerE) {
          const downward = bytes[++at] === Byte.Minus;
          if (downward || bytes[at] === Byte.Plus) at++;
          const digits = at;
          let exponent = 0;
          for (byte = bytes[at]; (byte - Byte.Zero) >>> 0 < 10; byte = bytes[++at])
            exponent = exponent * 10 + (byte - Byte.Zero);
          if (at === digits || at > digits + 3) return false;
          power += downward ? -exponent : exponent;
        }
        const size = power < 0 ? -power : power;
        if (size >= powers.length) return false;
        const inexact = value >= Exact.Digits || size > Exact.Power;
        value = power < 0 ? value / powers[size] : value * powers[size];
        // Longer numbers come out a few bits off, which shows in single precision only beside a rounding boundary.
        if (inexact && Math.fround(value * (1 - 1e-14)) !== Math.fround(value * (1 + 1e-14))) return false;
        values[filled + slot] = value * (1 - 2 * negative);
        if (byte === quote) byte = bytes[++at];
      }
      if (byte === separator && column < last) at++;
      else {
        const end = at;
        while (byte === Byte.Space || byte === padding) byte = bytes[++at];
        if (column === last) break;
        if (byte === separator) at++;
        else if (!loose || at === end) return false;
      }
    }
    if (byte !== Byte.Lf && byte !== Byte.Cr) return false;
    at += byte === Byte.Cr && bytes[at + 1] === Byte.Lf ? 2 : 1;
    filled += count;
    cursor.at = at;
    cursor.filled = filled;
  }
  return true;
}

function longDigits(bytes: Buffer, start: number, end: number): number {
  let value = 0;
  for (let at = start; at < end; at++) if (bytes[at] >= Byte.Zero) value = value * 10 + (bytes[at] - Byte.Zero);
  return value;
}

function isNan(bytes: Buffer, at: number): boolean {
  const lower = (offset: number): number => bytes[at + offset] | Byte.Space;
  return lower(0) === Byte.LowerN && lower(1) === Byte.LowerA && lower(2) === Byte.LowerN;
}
