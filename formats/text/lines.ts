import { closeSync, fstatSync, openSync, readSync } from 'node:fs';
import { InputError } from '../../schemas/errors.ts';
import { LIMITS } from '../limits.ts';

export const LF = 10;
export const CR = 13;

export interface Line {
  text: string;
  /** Where its bytes start, and where those of the next line do. */
  start: number;
  next: number;
}

export type ByteRange = [start: number, end: number];

/**
 * The file, or the given ranges of it, and one more line feed so that no scan has to watch for the end.
 * They go into `spare` if they fit: fresh memory costs as much as reading does.
 */
export function loadText(path: string, ranges?: ByteRange[], spare?: ArrayBufferLike): Buffer {
  const file = openSync(path, 'r');
  try {
    const parts = ranges ?? [[0, fstatSync(file).size]];
    const size = parts.reduce((sum, [start, end]) => sum + end - start, 0);
    if (size > LIMITS.textBytes) {
      throw new InputError(`it has ${size} bytes, and the limit for text is ${LIMITS.textBytes}. Save it as HDF5.`);
    }
    const bytes = Buffer.from(spare && spare.byteLength > size ? spare : new ArrayBuffer(size + (size >> 6) + 1));
    let filled = 0;
    for (const [start, end] of parts) filled += readSync(file, bytes, filled, end - start, start);
    bytes[filled] = LF;
    return bytes.subarray(0, filled + 1);
  } finally {
    closeSync(file);
  }
}

/** For a file of several parts that begin at `starts`, the bytes of each, after those that precede the first. */
export function withHeader(starts: number[], size: number): ByteRange[][] | undefined {
  if (starts.length < 2) return undefined;
  return starts.map((start, part) => [
    [0, starts[0]],
    [start, starts[part + 1] ?? size],
  ]);
}

export function lineAt(bytes: Buffer, start: number): Line {
  let end = start;
  while (bytes[end] !== LF && bytes[end] !== CR) end++;
  const next = bytes[end] === CR && bytes[end + 1] === LF ? end + 2 : end + 1;
  return { text: bytes.toString('utf8', start, end), start, next };
}

export function* linesOf(bytes: Buffer, start = 0): Generator<Line> {
  for (let at = start; at < bytes.length; ) {
    const line = lineAt(bytes, at);
    at = line.next;
    yield line;
  }
}

/** An error about the line that starts at `start`. Lines are counted only when one is at fault. */
export function lineError(bytes: Buffer, start: number, cause: string): InputError {
  let number = 1;
  for (let at = 0; at < start; at++) if (bytes[at] === LF || (bytes[at] === CR && bytes[at + 1] !== LF)) number++;
  return new InputError(`line ${number} ${cause}`);
}

export function excerpt(text: string): string {
  return JSON.stringify(text.length > 60 ? `${text.slice(0, 60)}…` : text);
}
