import type { Dataset } from 'h5wasm/node';
import { InputError } from '../../schemas/errors.ts';
import type { Values } from './array.ts';

/** HDF5 keeps the numbers below this for its own filters. The others are plug-ins. */
const FIRST_PLUGIN = 256;

export function checkFilters({ filters, path }: Dataset): void {
  const plugin = filters.find(({ id }) => id >= FIRST_PLUGIN);
  if (!plugin) return;
  throw new InputError(
    `${path} is compressed with the plug-in ${plugin.name || plugin.id}. Save it with gzip, or without compression.`,
  );
}

/** NetCDF and xarray mark missing values with a number, and may store the others scaled. Undoes both in place. */
export function unpackerOf({ attrs }: Dataset): ((values: Values) => void) | undefined {
  const [fill, missing, scale, offset] = ['_FillValue', 'missing_value', 'scale_factor', 'add_offset'].map((name) =>
    Number(attrs[name]?.value),
  );
  if (![fill, missing, scale, offset].some(Number.isFinite)) return undefined;
  return (values) => {
    for (let index = 0; index < values.length; index++) {
      const value = values[index];
      values[index] = value === fill || value === missing ? Number.NaN : value * (scale || 1) + (offset || 0);
    }
  };
}
