import { parentPort } from 'node:worker_threads';
import { messageOf } from '../schemas/errors.ts';
import { hashFile } from './hash.ts';

parentPort?.on('message', async (path: string) => parentPort?.postMessage(await hashFile(path).catch(messageOf)));
