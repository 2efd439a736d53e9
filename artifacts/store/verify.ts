import { isDone } from '../../schemas/run.ts';
import { GC_LEASE } from './gc.ts';
import { withLease } from './lease.ts';
import { readOrigin } from './results.ts';
import { mayBeRunning, readRunIfWhole, readRunRecords } from './runs.ts';
import type { Store } from './store.ts';
import { dataKey, readManifest } from './stored-artifacts.ts';

export interface Damage {
  /** An artifact's id, or the hash of a source file that was shared with workers. */
  id: string;
  step?: string;
  problem: string;
}

/** Reads every stored byte. A damaged file is removed, so that its step runs again rather than being served. */
export async function verifyStore(store: Store): Promise<{ checked: number; damaged: Damage[] }> {
  const expected = await withLease(store, GC_LEASE, () => expectedArtifacts(store));
  const damaged: Damage[] = [];
  for (const id of expected) {
    const problems = await problemsOf(store, id);
    if (problems.length > 0)
      damaged.push({ id, step: (await readOrigin(store, id))?.step, problem: problems.join('; ') });
  }
  for (const id of await store.list('sources')) {
    if ((await store.hash(`sources/${id}`)) === id) continue;
    await store.remove(`sources/${id}`);
    damaged.push({ id, problem: 'this copy of a source file has changed' });
  }
  return { checked: expected.size, damaged };
}

/** Those in the store and those that runs refer to, but for any that a running step is still committing. */
async function expectedArtifacts(store: Store): Promise<Set<string>> {
  const expected = new Set(await store.list('artifacts'));
  for (const record of await readRunRecords(store)) {
    const running = await mayBeRunning(store, record);
    for (const state of (await readRunIfWhole(store, record.id))?.states ?? []) {
      const { artifact } = state;
      if (artifact && isDone(state)) expected.add(artifact);
      else if (artifact && running) expected.delete(artifact);
    }
  }
  return expected;
}

async function problemsOf(store: Store, id: string): Promise<string[]> {
  const manifest = await readManifest(store, id);
  if (!manifest) return ['its manifest is missing or has changed'];
  const problems: string[] = [];
  for (const [name, { sha256, bytes }] of Object.entries(manifest.files)) {
    const key = dataKey(id, name);
    const file = await store.stat(key);
    if (file?.bytes === bytes && (await store.hash(key)) === sha256) continue;
    problems.push(`${name} ${file ? (file.bytes < bytes ? 'is truncated' : 'has changed') : 'is missing'}`);
    await store.remove(key);
  }
  return problems;
}
