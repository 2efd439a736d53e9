import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { peerScript } from '../peer.ts';
import { newProject, runSpec, type Steps } from '../pipeline.ts';
import { type Row, race, significant } from '../row.ts';

const SHRED_ERROR = 0.071;

/** Both sides are timed from their files to a trained estimator. Scoring against the truth comes after. */
export default (async ({ folder, wake }) => {
  if (!existsSync(join(wake, 'truth.npz'))) throw new Error(`${wake} has no truth.npz. Name the wake with --wake.`);
  const record = (file: string) => ({
    uses: 'ingest-pressure',
    with: { file: join(wake, file), rateHz: 512, unit: 'cp', taps: join(wake, 'taps.csv') },
  });
  const training: Steps = {
    piv: { uses: 'ingest-piv', with: { files: join(wake, 'piv.npz') } },
    pressure: record('cp_during_piv.npy'),
    data: { uses: 'normalize', inputs: { flow: 'piv', pressure: 'pressure' } },
    pod: { uses: 'train-pod', inputs: { data: 'data' } },
    p2z: { uses: 'train-p2z', inputs: { data: 'data', latent: 'pod' }, with: { model: 'recurrent', ensemble: 1 } },
  };
  const scoring: Steps = {
    fast: record('cp_fast.npy'),
    truth: { uses: 'ingest-piv', with: { files: join(wake, 'truth.npz') } },
    wake: { uses: 'infer', inputs: { estimator: 'p2z', pressure: 'fast' } },
    score: { uses: 'compare', inputs: { flow: 'wake', truth: 'truth' } },
  };
  const project = newProject(folder);
  const ours = await runSpec(project, { steps: training }, oneCore());
  const scored = await runSpec(project, { steps: { ...training, ...scoring } });
  const error = Number(scored.steps.score.metrics.error);
  const peer = await peerScript<{ error: number }>('shred.py', [wake], oneCore());
  const reached = { target: `error ≤ ${SHRED_ERROR}`, found: significant(error), met: error <= SHRED_ERROR };
  const name = `SHRED (error ${significant(peer.error)})`;
  return [race("Time to SHRED's error on the wake, one core", ours, { ...peer, name }, 2, reached)];
}) satisfies Row;

function oneCore(): string[] {
  const [, first] = readFileSync('/proc/self/status', 'utf8').match(/Cpus_allowed_list:\s+(\d+)/) as RegExpMatchArray;
  return ['taskset', '--cpu-list', first];
}
