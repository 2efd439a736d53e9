import { randomBytes } from 'node:crypto';
import type { Store } from './store.ts';

const RESERVE = 'gc-reserve';
const RESERVE_BYTES = 1 << 16;

/** `gc` must write a lease before it may remove anything, so the store holds back a little room for a full disk. */
export async function fillReserve(store: Store): Promise<void> {
  // Random, or a compressing file system would set nothing aside.
  if (!(await store.stat(RESERVE))) await store.put(RESERVE, randomBytes(RESERVE_BYTES));
}

export function spendReserve(store: Store): Promise<void> {
  return store.remove(RESERVE);
}
