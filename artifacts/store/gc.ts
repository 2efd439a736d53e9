import pMap from 'p-map';
import type { Result } from '../../schemas/result.ts';
import { withLease } from './lease.ts';
import { MANY_AT_ONCE } from './records.ts';
import { readOrigins } from './results.ts';
import { mayBeRunning, type RunRecord, readRunIfWhole, readRunRecords } from './runs.ts';
import type { Store } from './store.ts';
import { readManifests, removeArtifact } from './stored-artifacts.ts';

/** Held while collecting, and by a run while it looks into the cache and writes down what it found. */
export const GC_LEASE = 'gc';

const FOLDERS = ['runs', 'artifacts', 'checkpoints', 'sources', 'findings', 'results', 'origins'] as const;

/** A hash or a run's id. Where the store is a lab's own folder, `results/` may hold a user's files too. */
const OWN_NAME = /^([0-9a-f]{64}|\d{8}-\d{6}-[0-9a-f]{6})$/;

export type Garbage = Record<(typeof FOLDERS)[number], { names: string[]; bytes: number }>;

/** Finds all that the runs chosen by `keep`, and those still running, have no need of. With `remove`, removes it. */
export function collectGarbage(
  store: Store,
  keep: (runs: RunRecord[]) => RunRecord[],
  remove: boolean,
): Promise<Garbage> {
  return withLease(store, GC_LEASE, async () => {
    const needed = await findNeeded(store, keep);
    const garbage = {} as Garbage;
    for (const folder of FOLDERS) {
      const names = (await store.list(folder)).filter(
        (name) => OWN_NAME.test(name) && !needed.has(`${folder}/${name}`),
      );
      const collect = async (name: string): Promise<number> => {
        const key = `${folder}/${name}`;
        const file = await store.stat(key);
        const bytes = file?.bytes ?? (await store.walk(key)).reduce((sum, entry) => sum + entry.bytes, 0);
        if (remove)
          await (file
            ? store.remove(key)
            : folder === 'artifacts'
              ? removeArtifact(store, name)
              : store.removeFolder(key));
        return bytes;
      };
      garbage[folder] = {
        names,
        bytes: (await pMap(names, collect, MANY_AT_ONCE)).reduce((sum, bytes) => sum + bytes, 0),
      };
    }
    return garbage;
  });
}

async function findNeeded(store: Store, keep: (runs: RunRecord[]) => RunRecord[]): Promise<Set<string>> {
  const records = await readRunRecords(store);
  const chosen = new Set(keep(records));
  const needed = new Set<string>();
  const artifacts = new Set<string>();
  for (const record of records) {
    if (!chosen.has(record) && !(await mayBeRunning(store, record))) continue;
    const run = await readRunIfWhole(store, record.id);
    if (!run) continue;
    const { id, findings, plan, states } = run;
    needed.add(`runs/${id}`).add(`findings/${findings}`);
    for (const { sha256 } of plan.fileLists.flat()) needed.add(`sources/${sha256}`);
    for (const { key, artifact } of states) {
      needed.add(`checkpoints/${key}`).add(`results/${key}`);
      if (artifact) artifacts.add(artifact);
    }
  }
  for (const id of (await readManifests(store, artifacts)).keys()) {
    needed.add(`artifacts/${id}`);
    artifacts.add(id);
  }
  // The lineage of a kept result reaches further back than the data that it needs. A set visits what is added to it.
  const origins = new Map<string, Result[]>();
  for (const origin of await readOrigins(store)) {
    if (!origins.has(origin.artifact)) origins.set(origin.artifact, []);
    origins.get(origin.artifact)?.push(origin);
  }
  for (const id of artifacts) {
    needed.add(`origins/${id}`);
    for (const { inputs, key } of origins.get(id) ?? []) {
      if (needed.has(`artifacts/${id}`)) needed.add(`results/${key}`);
      for (const input of Object.values(inputs)) artifacts.add(input);
    }
  }
  return needed;
}
