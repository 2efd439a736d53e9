import type { Store } from './store.ts';

/** How many records are read at once: enough to hide a bucket's latency. */
export const MANY_AT_ONCE = { concurrency: 16 };
/** For whole files, which are limited by bandwidth. */
export const FEW_AT_ONCE = { concurrency: 4 };

export async function readRecord<Shape>(store: Store, key: string): Promise<Shape | undefined> {
  return parseRecord<Shape>(await store.get(key));
}

export function writeRecord(store: Store, key: string, record: unknown): Promise<void> {
  return store.put(key, JSON.stringify(record));
}

/** A record that a power cut left empty or cut short counts as missing. */
export function parseRecord<Shape>(bytes: Buffer | undefined): Shape | undefined {
  try {
    return bytes && (JSON.parse(bytes.toString()) as Shape);
  } catch {
    return undefined;
  }
}
