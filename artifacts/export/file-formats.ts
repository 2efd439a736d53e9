import { extname } from 'node:path';
import { UsageError } from '../../schemas/errors.ts';

const FORMATS = {
  '.npz': 'npz',
  '.h5': 'hdf5',
  '.hdf5': 'hdf5',
  '.mat': 'mat',
  '.dat': 'tecplot',
  '.tec': 'tecplot',
  '.csv': 'csv',
  '.parquet': 'parquet',
} as const;

export type Format = (typeof FORMATS)[keyof typeof FORMATS];

export function formatOf(path: string): Format {
  const extension = extname(path).toLowerCase();
  if (extension in FORMATS) return FORMATS[extension as keyof typeof FORMATS];
  const problem = extension
    ? `This result cannot be written as "${extension}".`
    : 'This result goes into a file, whose extension picks the format.';
  throw new UsageError(`${problem} Use one of ${Object.keys(FORMATS).join(', ')}.`);
}
