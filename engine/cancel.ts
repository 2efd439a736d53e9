import { whileLeased } from '../artifacts/store/lease.ts';
import { mayBeRunning, RUN_LEASE, requestStop, type StoredRun } from '../artifacts/store/runs.ts';
import { UsageError } from '../schemas/errors.ts';
import type { Site } from './site.ts';

/** Returns once the run's steps have saved their checkpoints and ended. */
export async function cancelRun(site: Site, run: StoredRun): Promise<void> {
  if (run.cluster) {
    if (!site.config.temporal?.address)
      throw new UsageError(`Run ${run.id} is on a cluster. Cancel it where temporal.config.ts names that cluster.`);
    return (await import('./temporal/on-cluster.ts')).stopOnCluster(site, run, 'cancelled');
  }
  if (!(await mayBeRunning(site.store, run))) return;
  await requestStop(site.store, run, 'cancelled');
  await whileLeased(site.store, RUN_LEASE + run.id);
}
