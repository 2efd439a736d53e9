import { createHash } from 'node:crypto';
import { closeSync, openSync, readSync } from 'node:fs';
import { setImmediate as nextTurn } from 'node:timers/promises';
import type { Content } from '../schemas/artifacts/index.ts';

/** Small enough to be hashed while it is still in cache. */
const chunk = Buffer.allocUnsafe(1 << 18);
const CHUNKS_PER_TURN = 32;

export function hashText(text: string): string {
  return createHash('sha256').update(text).digest('hex');
}

/** The same for equal values, whatever order their keys were written in. */
export function hashValue(value: unknown): string {
  return hashText(canonicalJson(value));
}

export function canonicalJson(value: unknown): string {
  return JSON.stringify(value, (_key, item: unknown) =>
    item && typeof item === 'object' && !Array.isArray(item)
      ? Object.fromEntries(Object.entries(item).sort(([a], [b]) => (a < b ? -1 : 1)))
      : item,
  );
}

/** Reads synchronously, which is several times faster for small files, and lets the event loop turn in large ones. */
export async function hashFile(path: string): Promise<Content> {
  const hash = createHash('sha256');
  const file = openSync(path, 'r');
  try {
    for (let bytes = 0, chunks = 1; ; chunks++) {
      const length = readSync(file, chunk);
      if (length === 0) return { sha256: hash.digest('hex'), bytes };
      hash.update(chunk.subarray(0, length));
      bytes += length;
      if (chunks % CHUNKS_PER_TURN === 0) await nextTurn();
    }
  } finally {
    closeSync(file);
  }
}
