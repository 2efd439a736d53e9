import { createHash } from 'node:crypto';
import { open } from 'node:fs/promises';

const CHUNK_BYTES = 1 << 19;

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

export async function hashFile(path: string): Promise<{ sha256: string; bytes: number }> {
  const hash = createHash('sha256');
  const file = await open(path);
  try {
    const length = Math.min(CHUNK_BYTES, (await file.stat()).size + 1);
    const buffers = [Buffer.allocUnsafe(length), Buffer.allocUnsafe(length)];
    // One buffer is filled while the other is hashed.
    for (let bytes = 0, next = file.read(buffers[0]); ; ) {
      const { bytesRead, buffer } = await next;
      if (bytesRead === 0) return { sha256: hash.digest('hex'), bytes };
      next = file.read(buffers.reverse()[0]);
      hash.update(buffer.subarray(0, bytesRead));
      bytes += bytesRead;
    }
  } finally {
    await file.close();
  }
}
