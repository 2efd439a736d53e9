import { closeSync, openSync, readSync } from 'node:fs';
import { type Container, readWhole, type Values } from './array.ts';
import { openNpy } from './npy.ts';
import { openNpz } from './npz.ts';

/** Tells formats by their first bytes. Gives nothing for a file that is none of them. */
export async function openContainer(path: string): Promise<Container | undefined> {
  const head = fileHead(path);
  if (head.startsWith('\x93NUMPY')) return openNpy(path);
  if (head.startsWith('PK\x03\x04')) return openNpz(path);
  return undefined;
}

/** Every numeric array of a file, whole and row by row. That of a `.npy` file is named `array`. */
export async function readAllArrays(path: string): Promise<Record<string, { shape: number[]; values: Values }>> {
  const container = await openContainer(path);
  const all: Record<string, { shape: number[]; values: Values }> = {};
  for (const [name, array] of container?.arrays ?? [])
    all[name] = { shape: array.shape, values: await readWhole(array) };
  container?.close();
  return all;
}

export function fileHead(path: string): string {
  const file = openSync(path, 'r');
  try {
    const head = Buffer.alloc(1024);
    return head.toString('latin1', 0, readSync(file, head));
  } finally {
    closeSync(file);
  }
}
