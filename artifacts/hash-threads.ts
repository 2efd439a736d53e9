import { once } from 'node:events';
import { Worker } from 'node:worker_threads';
import { packageFile } from '../runtime/package-files.ts';
import type { Content } from '../schemas/artifacts/index.ts';
import { hashFile } from './hash.ts';

/** This much is hashed in the time that a thread takes to start. */
const BYTES_BEFORE_THREADS = 32 << 20;

/** Hashes each file that is asked for at one time on a thread of its own, once there has proved to be enough work. */
export class HashThreads {
  private readonly all: Worker[] = [];
  private readonly idle: Worker[] = [];
  private bytes = 0;

  async hash(path: string): Promise<Content> {
    if (this.bytes > BYTES_BEFORE_THREADS) return this.onThread(path);
    const hashed = await hashFile(path);
    this.bytes += hashed.bytes;
    return hashed;
  }

  async close(): Promise<void> {
    await Promise.all(this.all.map((worker) => worker.terminate()));
  }

  private async onThread(path: string): Promise<Content> {
    const worker = this.idle.pop() ?? this.start();
    worker.postMessage(path);
    const [reply] = (await once(worker, 'message')) as [Content | string];
    this.idle.push(worker);
    if (typeof reply === 'string') throw new Error(reply);
    return reply;
  }

  private start(): Worker {
    const worker = new Worker(packageFile('dist', 'hash-thread.js'));
    this.all.push(worker);
    return worker;
  }
}
