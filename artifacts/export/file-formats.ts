import { extname } from 'node:path';
import { UsageError } from '../../schemas/errors.ts';
import { suggest } from '../../schemas/suggest.ts';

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
  const problem = extension ? `This result cannot be written as "${extension}".` : `"${path}" has no extension.`;
  throw new UsageError(`${problem} ${suggest(extension, Object.keys(FORMATS))}`);
}
