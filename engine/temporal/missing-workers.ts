import type { Client } from '@temporalio/client';
import { prepareStore } from '../../artifacts/store/open-store.ts';
import { stepsAtWork } from '../../artifacts/store/runs.ts';
import type { Store } from '../../artifacts/store/store.ts';
import { isDone, type Run } from '../../schemas/run.ts';
import { CONTROL_QUEUE, taskQueue } from './schedule.ts';

const ACTIVITY_QUEUE = 2;
/** A worker with a free slot asks for work at least once a minute. Temporal remembers it for five. */
const SILENT_MS = 75_000;

/** Says which queues have work ahead and no worker, if any do. */
export async function missingWorkers(client: Client, store: Store, run: Run): Promise<string | undefined> {
  const { plan, states } = run;
  const storeId = await prepareStore(store);
  const isUnserved = async (queue: string): Promise<boolean> => !(await isServed(client, taskQueue(storeId, queue)));
  const ahead = plan.steps.filter((_step, index) => !isDone(states[index]) && states[index].status !== 'failed');
  if (ahead.length === 0 && (await isUnserved(CONTROL_QUEUE)))
    return 'The steps have ended, and no worker is free to write the report. Start one with `pipeline worker`.';
  const busy = new Set((await stepsAtWork(store, run)).map((index) => plan.steps[index].queue));
  const missing: string[] = [];
  for (const queue of new Set(ahead.map((step) => step.queue))) {
    if (!busy.has(queue) && (await isUnserved(queue))) missing.push(queue);
  }
  if (missing.length === 0) return undefined;
  return (
    `No worker is free on queue ${missing.join(' or ')}, so the run waits. Start one with ` +
    `\`pipeline worker --queues ${missing.join(',')}\`, on the same store and the same version of LatentFlow.`
  );
}

async function isServed(client: Client, name: string): Promise<boolean> {
  const request = { namespace: client.options.namespace, taskQueue: { name }, taskQueueType: ACTIVITY_QUEUE };
  const { pollers } = await client.workflowService.describeTaskQueue(request);
  return pollers.some(({ lastAccessTime }) => Date.now() - 1000 * Number(lastAccessTime?.seconds) < SILENT_MS);
}
