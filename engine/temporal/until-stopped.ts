import { setTimeout as sleep } from 'node:timers/promises';
import { readStopRequest, requestStop, type Submission } from '../../artifacts/store/runs.ts';
import type { Store } from '../../artifacts/store/store.ts';

const POLL_MS = 250;

/** Settles on Ctrl-C here, on `pipeline cancel` from anywhere, and once the run has `ended`. */
export async function untilStopped(
  store: Store,
  run: Submission,
  interrupted: AbortSignal,
  ended: AbortSignal,
): Promise<void> {
  while (!ended.aborted) {
    if (interrupted.aborted) await requestStop(store, run, 'interrupted');
    const request = await readStopRequest(store, run);
    // With --fail-fast the workflow winds itself down.
    if (request && request !== 'failed') return;
    await sleep(POLL_MS);
  }
}
