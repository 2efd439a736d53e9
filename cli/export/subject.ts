import { resolveArtifact } from '../../artifacts/store/refs.ts';
import { readOrigin } from '../../artifacts/store/results.ts';
import { findRunId, readRun, requireRunId, type StoredRun } from '../../artifacts/store/runs.ts';
import { currentRun } from '../../engine/current-status.ts';
import type { Site } from '../../engine/site.ts';
import { UsageError } from '../../schemas/errors.ts';

/** What is exported. An artifact that is named by its id has the run that made it, while that run is kept. */
export type Subject =
  { type: 'run'; run: StoredRun } | { type: 'artifact'; id: string; run?: StoredRun; index?: number };

/** A REF, or else a run: its id, `latest`, or `[RUN/]ranking`. A step of such a name comes first. */
export async function findSubject(site: Site, ref: string): Promise<Subject> {
  const { store } = site;
  try {
    const { artifact: id, step } = await resolveArtifact(store, ref);
    if (step) return { type: 'artifact', id, ...step };
    const origin = await readOrigin(store, id);
    const made = origin && (await findRunId(store, origin.run));
    return made
      ? { type: 'artifact', id, run: await readRun(store, made), index: origin.index }
      : { type: 'artifact', id };
  } catch (error) {
    if (!(error instanceof UsageError)) throw error;
    const ranking = ref.match(/^(?:([^/]+)\/)?ranking$/);
    const id = ranking ? await requireRunId(store, ranking[1]) : await findRunId(store, ref);
    if (!id) throw error;
    return { type: 'run', run: await currentRun(site, id) };
  }
}
