import type { Client } from '@temporalio/client';
import { isDone, type Run } from '../../schemas/run.ts';
import { taskQueue } from './schedule.ts';

const ACTIVITY_QUEUE = 2;
/** A worker with a free slot asks for work at least once a minute. Temporal remembers it for five. */
const SILENT_MS = 75_000;

/** Says which queues have work ahead and no worker, if any do. */
export async function missingWorkers(
  client: Client,
  storeId: string,
  { plan, states }: Run,
): Promise<string | undefined> {
  const queuesOf = (wanted: (index: number) => boolean): string[] =>
    plan.steps.filter((_step, index) => wanted(index)).map(({ queue }) => queue);
  const busy = new Set(queuesOf((index) => states[index].status === 'running'));
  const missing: string[] = [];
  for (const queue of new Set(queuesOf((index) => !isDone(states[index]) && states[index].status !== 'failed'))) {
    if (!busy.has(queue) && !(await isServed(client, taskQueue(storeId, queue)))) missing.push(queue);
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
