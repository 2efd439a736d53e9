import { tmpdir } from 'node:os';
import { readWhole, type Values } from './array.ts';
import { containerOpener, fileHead } from './open.ts';

type WholeArrays = Record<string, { shape: number[]; values: Values }>;

/** Every numeric array of a file, whole and row by row. That of a `.npy` file is named `array`. */
export async function readAllArrays(path: string): Promise<WholeArrays> {
  const container = await containerOpener(fileHead(path))?.(path, tmpdir());
  const all: WholeArrays = {};
  for (const [name, array] of container?.arrays ?? [])
    all[name] = { shape: array.shape, values: await readWhole(array) };
  container?.close();
  return all;
}
