import { on } from 'node:events';
import { Worker } from 'node:worker_threads';
import { packageFile } from '../../runtime/package-files.ts';
import { InputError } from '../../schemas/errors.ts';
import { withName } from '../source.ts';
import type { ReadOptions, Snapshot } from './snapshot.ts';
import type { TextPart } from './text-snapshot.ts';

const FILES_AHEAD = 3;

export type Reply = { snapshot: Snapshot } | { refusal: string };

/** Deals the parts out in turn and yields them in order. Only a few are ever ahead, which bounds memory. */
export async function* readOnThreads(
  parts: TextPart[],
  options: ReadOptions,
  threads: number,
): AsyncGenerator<Snapshot> {
  const workers = Array.from(
    { length: threads },
    () => new Worker(packageFile('dist', 'piv-reader.js'), { workerData: options }),
  );
  const replies = workers.map((worker) => on(worker, 'message'));
  try {
    for (let sent = 0, done = 0; done < parts.length; done++) {
      for (; sent < Math.min(parts.length, done + FILES_AHEAD * threads); sent++)
        workers[sent % threads].postMessage(parts[sent]);
      const [reply]: Reply[] = (await replies[done % threads].next()).value;
      if ('refusal' in reply) throw withName(parts[done], new InputError(reply.refusal));
      yield reply.snapshot;
    }
  } finally {
    await Promise.all(workers.map((worker) => worker.terminate()));
  }
}
