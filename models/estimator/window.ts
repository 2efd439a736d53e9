import type { Window } from '../../schemas/artifacts/estimator.ts';
import type { Dataset } from '../../schemas/dataset.ts';
import { InputError } from '../../schemas/errors.ts';
import type { P2zSettings } from '../../schemas/steps/train-p2z.ts';
import { trainingRecord } from '../data/examples.ts';
import { resample, type Samples } from '../data/resample.ts';
import { dominantPeriod, isTimeResolved, transitSamples } from '../data/time-scale.ts';
import type { Shape } from '../regressors/regressor.ts';

const INSTANT: Window = { before: 0, after: 0, stride: 1 };
/** A longer window is smoothed and thinned, which costs less and loses little but noise. */
const MOST_STEPS = 32;

/** The window for a `history` setting and, if it has a length, the record's dominant period in samples. */
export function chooseWindow(data: Dataset, history: P2zSettings['history']): { window: Window; period?: number } {
  const isWanted =
    history === undefined ? data.pairing === 'time' : history !== 0 && history.before + history.after > 0;
  if (!isWanted) return { window: INSTANT };
  const record = trainingRecord(data);
  const period = dominantPeriod(record);
  // A record that is hardly faster than the snapshots has a history only if it resolves the flow all the same.
  if (record.samples < 2 * data.splits.train.count && !isTimeResolved(record, period)) {
    if (history === undefined) return { window: INSTANT };
    throw new InputError(
      '`history` needs the fast pressure that was logged during the PIV run, and this record has about one row per ' +
        'snapshot, each unrelated to the next. Give `normalize` the fast record, or set `history: 0`.',
    );
  }
  const { before, after } = history || naturalHistory(data, period);
  if (before + after >= record.samples / 2) {
    throw new InputError(
      `A history of ${before + after + 1} samples is more than half of the ${record.samples} that there are to ` +
        'train on. Shorten `history`, which counts samples.',
    );
  }
  return { window: { before, after, stride: Math.ceil((before + after + 1) / MOST_STEPS) }, period };
}

/** The window's samples relative to the instant, ascending. One of them is 0. */
export function lagsOf({ before, after, stride }: Window): number[] {
  const [back, ahead] = [before, after].map((reach) => Math.floor(reach / stride));
  return Array.from({ length: back + ahead + 1 }, (_, step) => (step - back) * stride);
}

export function shapeOf(window: Window, channels: number, outputs: number): Shape {
  const lags = lagsOf(window);
  return { lags: lags.length, now: lags.indexOf(0), channels, outputs };
}

/** (position, lag, channel). `speedUp` is the record's rate over the one that the window is counted in. */
export function windowsAt(record: Samples, positions: Float64Array, window: Window, speedUp = 1): Float32Array {
  const lags = lagsOf(window);
  const places = new Float64Array(positions.length * lags.length).map(
    (_, index) => positions[Math.floor(index / lags.length)] + lags[index % lags.length] * speedUp,
  );
  return resample(record, places, window.stride > 1 ? Math.max(1, window.stride * speedUp) : 1);
}

/** Back to when the oldest vortices in view left the body, and one period ahead, where the youngest leave their mark. */
function naturalHistory(data: Dataset, period: number): Pick<Window, 'before' | 'after'> {
  const reach = transitSamples(data) + period;
  return { before: Math.round(Math.min(5 * period, Math.max(2 * period, reach))), after: Math.round(period) };
}
