import type { Tap } from '../../schemas/artifacts/pressure.ts';
import { InputError } from '../../schemas/errors.ts';
import type { PressureSettings } from '../../schemas/steps/ingest-pressure.ts';
import { METRES } from '../../schemas/units.ts';
import { naming, type Source } from '../source.ts';
import { type HeadedColumn, readHeaded } from '../tables/headed.ts';
import { openTable } from '../tables/open.ts';
import type { Table } from '../tables/table.ts';

const NAMES = {
  x: /^x(pos(ition)?)?$/,
  y: /^y(pos(ition)?)?$/,
  nx: /^(nx|normalx)$/,
  ny: /^(ny|normaly)$/,
  length: /^(length|len|ds|walllength)$/,
};

export function readTaps(
  source: Source,
  { tapsUnit, decimal }: PressureSettings,
  scratch: string,
  channels: number,
): Promise<Tap[]> {
  return naming(source, async () => {
    const table = await openTable(source.path, { decimal, scratch });
    const columns = await readHeaded(table, NAMES, 'tap,x [mm],y [mm],nx,ny,length [mm]');
    const [x, y, length] = [columns.x, columns.y, columns.length].map((column) => inMetres(column, tapsUnit));
    const taps = x.map((_, row) => ({
      x: x[row],
      y: y[row],
      nx: columns.nx.values[row] + 0,
      ny: columns.ny.values[row] + 0,
      length: length[row],
    }));
    if (taps.length !== channels) {
      throw new InputError(
        `it has ${taps.length} taps, but the record has ${channels} columns. Give a row for each, or choose the taps with \`columns\`.`,
      );
    }
    for (const [row, { nx, ny, length }] of taps.entries()) {
      if (length < 0)
        throw new InputError(`tap ${row + 1} has a negative length. Give the length of wall that it stands for.`);
      if (Math.abs(Math.hypot(nx, ny) - 1) > 0.05) {
        throw new InputError(
          `tap ${row + 1} has the normal (${nx}, ${ny}). Give one of length 1 that points out of the body.`,
        );
      }
    }
    await checkOrder(table);
    return taps;
  });
}

function inMetres({ text, unit: stated, values }: HeadedColumn, given?: string): number[] {
  const unit = stated ?? given ?? '';
  if (!Object.hasOwn(METRES, unit) || (given && given !== unit)) {
    throw new InputError(
      stated
        ? `"${text}" is in ${stated}, and ${given ? `\`tapsUnit\` is ${given}. Remove the setting.` : 'that is no unit of length. Give it in mm or m.'}`
        : `it does not say what "${text}" is in. Head it "${text} [mm]", or set \`tapsUnit\`.`,
    );
  }
  // Rounding takes out what the change of unit adds.
  return Array.from(values, (value) => Number((value * METRES[unit as keyof typeof METRES]).toPrecision(12)));
}

/** Rows that were sorted by position would silently give each column another tap's place. */
async function checkOrder({ columns, read }: Table): Promise<void> {
  const column = columns.findIndex(({ name, kind }) => name === 'tap' && kind === 'number');
  if (column < 0) return;
  const numbers = await read([column]);
  const row = numbers.findIndex((number, index) => index > 0 && number <= numbers[index - 1]);
  if (row < 0) return;
  throw new InputError(
    `tap ${numbers[row]} follows tap ${numbers[row - 1]}, so it is unclear which column each row stands for. Sort the rows ` +
      "by tap, or remove the tap column if they already are in the order of the record's columns.",
  );
}
