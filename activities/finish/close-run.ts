import { readStopRequest, type StopStatus, type StoredRun } from '../../artifacts/store/runs.ts';
import type { Store } from '../../artifacts/store/store.ts';
import { isDone, type StepState } from '../../schemas/run.ts';
import type { Loss } from '../../schemas/schedule.ts';
import { rankVariants } from './ranking.ts';

/** The run as it ended, with a last word on every step. The caller saves it. */
export async function closeRun(
  store: Store,
  run: StoredRun,
  losses: Loss[],
  otherwise: StopStatus,
): Promise<StoredRun> {
  const stop = await readStopRequest(store, run);
  const lost = new Map(losses.map(({ index, message }) => [index, message]));
  const states: StepState[] = [];
  const culprits: (string | undefined)[] = [];
  for (const [index, state] of run.states.entries()) {
    const { name, inputs } = run.plan.steps[index];
    const culprit = Object.values(inputs)
      .map((input) => culprits[input])
      .find(Boolean);
    const unfinished = { ...state, artifact: undefined, progress: undefined };
    if (isDone(state) || state.status === 'failed') states.push(state);
    else if (lost.has(index)) states.push({ ...unfinished, status: 'failed', message: lost.get(index) });
    else if (culprit) states.push({ ...unfinished, status: 'skipped', reason: `${culprit} failed` });
    else if (stop === 'failed')
      states.push({ ...unfinished, status: 'skipped', reason: 'another step failed, with --fail-fast' });
    else states.push({ ...unfinished, status: 'pending' });
    culprits.push(states[index].status === 'failed' ? name : culprit);
  }
  const status = states.every(isDone) ? 'succeeded' : (stop ?? otherwise);
  const closed: StoredRun = { ...run, states, status, endedAt: new Date().toISOString() };
  return { ...closed, ranking: rankVariants(closed) };
}
