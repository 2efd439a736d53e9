import { readWhole } from '../../formats/arrays/array.ts';
import { containerOpener, fileHead } from '../../formats/arrays/open.ts';
import { temporaryFolder } from './folders.ts';

/** Every numeric array of a file, whole and row by row. That of a `.npy` file is named `array`. */
export async function readAllArrays(path) {
  const container = await containerOpener(fileHead(path))(path, temporaryFolder());
  const all = {};
  for (const [name, array] of container.arrays) all[name] = { shape: array.shape, values: await readWhole(array) };
  container.close();
  return all;
}
