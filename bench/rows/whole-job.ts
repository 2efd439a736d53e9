import { newProject, runSpec } from '../pipeline.ts';
import { type Row, under } from '../row.ts';
import { estimatorSteps, inference, paperSpod } from '../specs.ts';

export default (async (bench) => {
  const steps = {
    ...(await estimatorSteps(bench, 1200, 2, 30_000)),
    score: { uses: 'evaluate', inputs: { estimator: 'p2z', data: 'data' } },
    wake: inference(30_000),
    match: { uses: 'synchronize', inputs: { flow: 'wake', data: 'data' } },
    start: inference(1024),
    spectrum: paperSpod('start'),
  };
  const ours = await runSpec(newProject(bench.folder), { steps });
  const work = 'A whole job: 1,200 snapshots, 2 epochs a stage, 30,000 inferred frames, SPOD of 1,024';
  return [{ work, ours, checks: [under(4, ours.peakBytes, 'of memory')] }];
}) satisfies Row;
