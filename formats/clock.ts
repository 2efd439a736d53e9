import { InputError } from '../schemas/errors.ts';

/** Above the rate of any low-speed PIV laser. */
const FASTEST_TRIGGER_HZ = 50;
const LONGEST_STEP_S = 60;

export interface ClockSettings {
  /** From the `times` file. */
  times?: Float64Array;
  rateHz?: number;
  startS?: number;
}

/**
 * The time of each of `count` frames or samples, or nothing if no clock was given.
 * `times` overrides `rateHz` and `startS`, and each of those overrides its own part of the file's clock.
 */
export function chooseTimes(
  count: number,
  noun: string,
  { times, rateHz, startS }: ClockSettings,
  own?: Float64Array,
): Float64Array | undefined {
  if (times && times.length !== count) {
    throw new InputError(`\`times\` has ${times.length} values for ${count} ${noun}. Give one time for each.`);
  }
  if (times) return times;
  if (rateHz !== undefined) {
    // A clock that runs at another rate is not the one meant, so its start says nothing.
    const agrees = own && Math.abs(((own[count - 1] - own[0]) * rateHz) / (count - 1) - 1) < 0.01;
    return evenTimes(count, rateHz, startS ?? (agrees ? own[0] : 0));
  }
  if (!own) {
    if (startS === undefined) return undefined;
    throw new InputError(`\`startS\` is set, but nothing says how far apart the ${noun} are. Set \`rateHz\` too.`);
  }
  const fault = own.findIndex((time, index) => !Number.isFinite(time) || time <= own[index - 1]);
  if (fault >= 0) {
    throw new InputError(
      `the stored times of the ${noun} do not rise: number ${fault + 1} is at ${own[fault]} s. Set \`rateHz\` or \`times\`.`,
    );
  }
  return startS === undefined ? own : own.map((time) => time - own[0] + startS);
}

export function evenTimes(count: number, rateHz: number, startS: number): Float64Array {
  return new Float64Array(count).map((_, index) => startS + index / rateHz);
}

/**
 * The steady clock that `t` was rounded from. Where samples are missing or come irregularly, a record that the PIV may
 * have triggered has none, and a faster one is refused.
 */
export function fitRate(t: Float64Array): { rateHz: number; t: Float64Array } | undefined {
  const middle = (t.length - 1) / 2;
  const mean = t.reduce((sum, time) => sum + (time - t[0]), 0) / t.length;
  const moment = t.reduce((sum, time, index) => sum + (index - middle) * (time - t[0] - mean), 0);
  const rateHz = Number(((t.length * (t.length ** 2 - 1)) / 12 / moment).toPrecision(9));
  if (rateHz * LONGEST_STEP_S < 1) {
    throw new InputError(
      `its times are ${(1 / rateHz).toPrecision(3)} apart, which cannot be seconds. Head them with their unit, such as "t [us]", or set \`rateHz\`.`,
    );
  }
  const even = evenTimes(t.length, rateHz, t[0]);
  const stepError = (index: number): number => (index > 0 ? Math.abs((t[index] - t[index - 1]) * rateHz - 1) : 0);
  const worst = t.reduce((found, _, index) => (stepError(index) > stepError(found) ? index : found), 0);
  const drift = t.reduce((most, time, index) => Math.max(most, Math.abs(time - even[index]) * rateHz), 0);
  if (stepError(worst) < 0.6 && drift < 0.75) return { rateHz, t: drift < 1e-3 ? t : even };
  const usualStep = t.map((time, index) => time - t[index - 1]).sort()[(t.length - 1) >> 1];
  if (usualStep * FASTEST_TRIGGER_HZ >= 1) return undefined;
  throw new InputError(
    `the samples are not evenly spaced: number ${worst + 1} comes at ${t[worst]} s, after ${t[worst - 1]} s, and the ` +
      `usual step is ${usualStep.toPrecision(3)} s. Cut the record at the gap, or set \`rateHz\` if only the times are at fault.`,
  );
}
