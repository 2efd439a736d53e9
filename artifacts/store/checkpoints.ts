import { createHash } from 'node:crypto';
import type { Store } from './store.ts';

const DIGEST_BYTES = 32;

export interface StoredCheckpoint {
  /** Training gives other bytes with another thread count, so a checkpoint resumes with its own. */
  threads: number;
  state: Uint8Array;
}

export function saveCheckpoint(store: Store, key: string, { threads, state }: StoredCheckpoint): Promise<void> {
  const head = new Uint8Array(Uint32Array.of(threads).buffer);
  const digest = createHash('sha256').update(head).update(state).digest();
  return store.put(`checkpoints/${key}`, Buffer.concat([digest, head, state]));
}

/** A damaged checkpoint counts as none. */
export async function loadCheckpoint(store: Store, key: string): Promise<StoredCheckpoint | undefined> {
  const bytes = await store.get(`checkpoints/${key}`);
  if (!bytes) return undefined;
  const body = bytes.subarray(DIGEST_BYTES);
  if (!createHash('sha256').update(body).digest().equals(bytes.subarray(0, DIGEST_BYTES))) return undefined;
  return { threads: body.readUInt32LE(), state: body.subarray(4) };
}

export function removeCheckpoint(store: Store, key: string): Promise<void> {
  return store.remove(`checkpoints/${key}`);
}
