import { extname } from 'node:path';
import pMap from 'p-map';
import { drawnArtifacts } from '../../activities/finish/write-report.ts';
import type crateJob from '../../activities/jobs/crate.ts';
import type pictureJob from '../../activities/jobs/picture.ts';
import { type ExportOptions, refuseOthers } from '../../artifacts/export/options.ts';
import { MANY_AT_ONCE } from '../../artifacts/store/records.ts';
import { readOrigin } from '../../artifacts/store/results.ts';
import type { StoredRun } from '../../artifacts/store/runs.ts';
import { callJob } from '../../engine/call-job.ts';
import type { Site } from '../../engine/site.ts';
import type { PictureSubject } from '../../report/export/export-picture.ts';
import { UsageError } from '../../schemas/errors.ts';
import { isDone, type StepState } from '../../schemas/run.ts';
import type { Subject } from './subject.ts';

const STILLS = ['.svg', '.png'];
const MOVIES = ['.gif', '.mp4'];

export function isPicture(path: string): boolean {
  return [...STILLS, ...MOVIES].includes(extname(path).toLowerCase());
}

export function exportPicture(site: Site, named: Subject, path: string, given: ExportOptions): Promise<void> {
  const isMovie = MOVIES.includes(extname(path).toLowerCase());
  refuseOthers(
    given,
    ['figure', 'frames', 'vorticity', ...(isMovie ? ['stride'] : [])],
    'a picture, where --figure chooses what is shown',
  );
  const options = { ...given, figure: given.figure ?? (given.vorticity ? 'vorticity' : undefined) };
  const subject = pictureSubject(named);
  const artifacts = 'id' in subject ? [subject.id] : drawnArtifacts(subject.run);
  return callJob<typeof pictureJob>(
    site,
    'picture',
    { subject, path, isMovie, options },
    { artifacts, tensorFlow: artifacts.length > 0 },
  );
}

export async function exportCrate(site: Site, run: StoredRun, path: string, options: ExportOptions): Promise<void> {
  refuseOthers(options, [], 'an RO-Crate');
  if (run.status === 'running') throw new UsageError(`Run ${run.id} is still running. Export it when it has ended.`);
  const originOf = async (state: StepState) =>
    (isDone(state) && state.artifact && (await readOrigin(site.store, state.artifact, state.key))) || null;
  const origins = await pMap(run.states, originOf, MANY_AT_ONCE);
  const artifacts = run.states.filter(isDone).flatMap(({ artifact }) => artifact ?? []);
  await callJob<typeof crateJob>(
    site,
    'crate',
    { run, origins, path },
    { artifacts, tensorFlow: drawnArtifacts(run).length > 0 },
  );
}

/** A resumed run may no longer hold the artifact that it once made. */
function pictureSubject(subject: Subject): PictureSubject {
  if (subject.type === 'run') return { run: subject.run };
  const { id, run, index = -1 } = subject;
  return run?.states[index]?.artifact === id ? { run, step: index } : { id };
}
