import { newProject, runSpec } from '../pipeline.ts';
import { growth, type Row, type Size } from '../row.ts';
import { estimatorSteps, inference, paperSpod } from '../specs.ts';

const USUAL = { size: { width: 96, height: 80 }, snapshots: 120, inferred: 1024 };
const TEN_TIMES_THE_POINTS = { width: 300, height: 256 };
const LINEAR = { time: 10, memory: 10 };

export default (async (bench) => {
  const job = async (size: Size, scale: number) => {
    const steps = {
      ...(await estimatorSteps({ ...bench, size }, scale * USUAL.snapshots, 1, scale * USUAL.inferred)),
      score: { uses: 'evaluate', inputs: { estimator: 'p2z', data: 'data' } },
      wake: inference(scale * USUAL.inferred),
      spectrum: paperSpod('wake'),
    };
    return runSpec(newProject(bench.folder), { steps });
  };
  const usual = await job(USUAL.size, 1);
  return [
    growth('Ingest to SPOD with 1,200 snapshots and 10,240 frames, 96 × 80', usual, await job(USUAL.size, 10), LINEAR),
    growth(
      'Ingest to SPOD with 120 snapshots and 1,024 frames, 300 × 256',
      usual,
      await job(TEN_TIMES_THE_POINTS, 1),
      LINEAR,
    ),
  ];
}) satisfies Row;
