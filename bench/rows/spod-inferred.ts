import { join } from 'node:path';
import { newProject, pipeline, runSpec } from '../pipeline.ts';
import { type Row, race } from '../row.ts';
import { estimatorSteps, inference, paperSpod, stepTiming } from '../specs.ts';
import { spodPeer } from '../spod-peer.ts';

const FRAMES = 1024;

export default (async (bench) => {
  const project = newProject(bench.folder);
  const steps = { ...(await estimatorSteps(bench, 60, 2, FRAMES)), wake: inference(FRAMES) };
  await runSpec(project, { steps });
  const run = await runSpec(project, { steps: { ...steps, spectrum: paperSpod('wake') } });
  await pipeline(project, ['export', 'wake', 'wake.npz']);
  const peer = await spodPeer(join(project, 'wake.npz'), Number(run.steps.spectrum.metrics.peakHz));
  return [race('SPOD of 1,024 inferred frames', stepTiming(run, 'spectrum'), peer, 20)];
}) satisfies Row;
