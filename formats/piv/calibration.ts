import type { Grid } from '../../schemas/artifacts/flow.ts';
import { InputError } from '../../schemas/errors.ts';
import type { PivSettings } from '../../schemas/steps/ingest-piv.ts';
import { METRES, METRES_PER_SECOND } from '../../schemas/units.ts';
import type { Snapshot } from './snapshot.ts';

/** The factors from a file's units to those of the flow. */
export interface Calibration extends Pick<Grid, 'lengthUnit' | 'velocityUnit'> {
  length: number;
  velocity: number;
}

export function calibrationOf({ name, units, usualUnits }: Snapshot, settings: PivSettings): Calibration {
  const { mmPerPixel, pulseDelayS } = settings;
  const lengths: Record<string, number> = { ...METRES, px: mmPerPixel ? mmPerPixel / 1000 : 1 };
  const speeds: Record<string, number> = METRES_PER_SECOND;
  const choose = (setting: 'lengthUnit' | 'velocityUnit', stated = '', usual?: string): string | undefined => {
    const given = settings[setting];
    if (!(stated in lengths || stated in speeds)) return given ?? (stated ? undefined : usual);
    if (given === undefined || given === stated) return stated;
    const fix =
      stated === 'px' ? 'To calibrate pixels, set `mmPerPixel` and `pulseDelayS` instead.' : 'Remove the setting.';
    throw new InputError(`${name} says it is in ${stated}, but \`${setting}\` is ${given}. ${fix}`);
  };
  const length = choose('lengthUnit', units.length, usualUnits?.length) ?? '';
  const velocity = choose('velocityUnit', units.velocity, usualUnits?.velocity) ?? '';
  const asked = [
    ...(length in lengths ? [] : [`\`lengthUnit\` (${Object.keys(lengths).join(', ')})`]),
    ...(velocity in speeds || velocity in lengths ? [] : [`\`velocityUnit\` (${Object.keys(speeds).join(', ')}, px)`]),
  ];
  if (asked.length > 0) throw new InputError(`${name} does not say what units it is in. Set ${asked.join(' and ')}.`);
  if (mmPerPixel && length !== 'px' && velocity !== 'px') {
    throw new InputError(`${name} is in ${length} and ${velocity}, so it needs no calibration. Remove \`mmPerPixel\`.`);
  }
  const inPixels = (unit: string): boolean => unit === 'px' && !mmPerPixel;
  const isDisplacement = velocity in lengths && !inPixels(velocity);
  if (isDisplacement && !pulseDelayS) {
    throw new InputError(
      `${name} has displacements in ${velocity}. Set \`pulseDelayS\`, the time between a pair's two images.`,
    );
  }
  if (pulseDelayS && !isDisplacement) {
    const fix = inPixels(velocity) ? 'Set `mmPerPixel` too.' : 'Remove the setting.';
    throw new InputError(`${name} has its vectors in ${velocity}, where \`pulseDelayS\` alone does nothing. ${fix}`);
  }
  return {
    length: lengths[length],
    velocity: speeds[velocity] ?? lengths[velocity] / (pulseDelayS ?? 1),
    lengthUnit: inPixels(length) ? 'px' : 'm',
    velocityUnit: inPixels(velocity) ? 'px' : 'm/s',
  };
}
