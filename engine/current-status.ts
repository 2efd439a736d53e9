import { closeRun } from '../activities/finish/close-run.ts';
import { isLeased } from '../artifacts/store/lease.ts';
import { RUN_LEASE, type RunRecord, readRun, readRunRecord, type StoredRun } from '../artifacts/store/runs.ts';
import type { Site } from './site.ts';

/** A run as it really stands: one that nothing carries out any more is interrupted, whatever its record says. */
export async function currentRun(site: Site, id: string): Promise<StoredRun> {
  const run = await readRun(site.store, id);
  if (run.status !== 'running' || (await isCarried(site, run))) return run;
  // It may have ended in the meantime.
  const again = await readRun(site.store, id);
  return again.status === 'running' ? closeRun(site.store, again, [], 'interrupted') : again;
}

export async function currentRecord(site: Site, record: RunRecord): Promise<RunRecord> {
  if (record.status !== 'running' || (await isCarried(site, record))) return record;
  const again = (await readRunRecord(site.store, record.id)) ?? record;
  return again.status === 'running' ? { ...again, status: 'interrupted' } : again;
}

async function isCarried({ store, config }: Site, record: RunRecord): Promise<boolean> {
  if (await isLeased(store, RUN_LEASE + record.id)) return true;
  if (!record.cluster) return false;
  return !config.temporal?.address || (await import('./temporal/on-cluster.ts')).isOpenOnCluster(config, record);
}
