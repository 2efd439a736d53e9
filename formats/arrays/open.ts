import { closeSync, openSync, readSync } from 'node:fs';
import type { Container } from './array.ts';
import { openHdf5 } from './hdf5.ts';
import { openMat5 } from './mat5.ts';
import { openNpy } from './npy.ts';
import { openNpz } from './npz.ts';

type Opener = (path: string, scratch: string) => Promise<Container>;

/** Tells the formats that hold arrays by a file's first bytes. */
export function containerOpener(head: string): Opener | undefined {
  const open = formatOpener(head);
  return open && (async (path, scratch) => withoutFrameNumbers(await open(path, scratch)));
}

/** The export of a record without a clock has a `t` that only counts its frames. */
function withoutFrameNumbers(container: Container): Container {
  if (container.texts.get('timeUnit') === 'frame') container.arrays.delete('t');
  return container;
}

function formatOpener(head: string): Opener | undefined {
  if (head.startsWith('\x93NUMPY')) return openNpy;
  if (head.startsWith('PK\x03\x04')) return openNpz;
  // HDF5 may follow a block of the user's own, which is where MATLAB 7.3 puts its header.
  if ([0, 512, 1024, 2048].some((start) => head.startsWith('\x89HDF', start))) {
    return (path) => openHdf5(path, head.startsWith('MATLAB'));
  }
  const order = ['\0\x01IM', '\x01\0MI'].indexOf(head.slice(124, 128));
  return order < 0 ? undefined : (path, scratch) => openMat5(path, order === 1, scratch);
}

/** A character per byte. */
export function fileHead(path: string): string {
  const file = openSync(path, 'r');
  try {
    const head = Buffer.alloc(4096);
    return head.toString('latin1', 0, readSync(file, head));
  } finally {
    closeSync(file);
  }
}
