import { InputError } from '../../schemas/errors.ts';
import type { PressureSettings } from '../../schemas/steps/ingest-pressure.ts';
import type { Values } from '../arrays/array.ts';
import { chooseTimes, evenTimes, fitRate } from '../clock.ts';
import { naming, type Source } from '../source.ts';
import { openTable } from '../tables/open.ts';
import { type Column, columnOf } from '../tables/table.ts';
import { inSeconds } from '../tables/times.ts';
import { chooseChannels, scaleOf, statedUnit } from './channels.ts';

export interface PressureRecord {
  /** (sample, channel). */
  cp: Float32Array;
  channels: string[];
  /** With no `rateHz` it counts samples. */
  t: Float64Array;
  rateHz?: number;
  /** It had times, which fit no steady clock. */
  isUneven?: boolean;
}

export function readRecord(
  source: Source,
  settings: PressureSettings,
  scratch: string,
  times?: Float64Array,
): Promise<PressureRecord> {
  return naming(source, async () => {
    const table = await openTable(source.path, { ...settings, scratch });
    const { taps, time, reference } = chooseChannels(table, settings);
    const wanted = [...new Set([...taps, reference ?? taps[0], time ?? taps[0]])];
    const values = await table.read(wanted);
    const width = wanted.length;
    const samples = values.length / width;
    if (samples === 0) throw new InputError('it has no samples. Export it again.');
    if (settings.columns === undefined && taps[0] === 0 && !statedUnit(table.columns[0]))
      checkFirstColumn(values, width);

    const scales = taps.map((tap) => scaleOf(table.columns[tap], settings));
    const referenceScale =
      reference === undefined ? 0 : referenceScaleOf(table.columns[reference], settings, scales[0]);
    const referencePlace = wanted.indexOf(reference ?? taps[0]);
    const cp = new Float32Array(samples * taps.length);
    for (let sample = 0, filled = 0; sample < samples; sample++) {
      const level = values[sample * width + referencePlace] * referenceScale;
      for (let tap = 0; tap < taps.length; tap++) cp[filled++] = values[sample * width + tap] * scales[tap] - level + 0;
    }

    const own =
      time === undefined
        ? table.clock?.(samples)
        : inSeconds(columnOf(values, width, wanted.indexOf(time)), table.columns[time]);
    const t = chooseTimes(samples, 'samples', { ...settings, times }, own);
    const channels = taps.map((tap) => table.columns[tap].text);
    if (t && !times && settings.rateHz) return { cp, channels, t, rateHz: settings.rateHz };
    const steady = t && samples > 1 ? fitRate(t) : undefined;
    return { cp, channels, ...(steady ?? { t: evenTimes(samples, 1, 0), isUneven: t !== undefined && samples > 1 }) };
  });
}

/** A barometer may have a unit of its own. With none, the reference is in that of the taps. */
function referenceScaleOf(column: Column, settings: PressureSettings, tapScale: number): number {
  return statedUnit(column) && settings.unit !== 'none' ? scaleOf(column, { ...settings, unit: undefined }) : tapScale;
}

/** With no heading to say so, a clock or a counter would pass for the first tap. */
function checkFirstColumn(values: Values, width: number): void {
  const rises = (column: number): boolean =>
    columnOf(values, width, column).every((value, row, all) => row === 0 || value > all[row - 1]);
  if (width < 2 || values.length < 10 * width || !rises(0) || rises(width - 1)) return;
  throw new InputError(
    'its first column only ever rises, like a clock or a counter. Set `timeColumn: 1` if it holds seconds, and ' +
      `\`columns\` to the taps, such as 2-${width}.`,
  );
}
