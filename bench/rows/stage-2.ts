import { peerScript } from '../peer.ts';
import { newProject, runSpec } from '../pipeline.ts';
import { type Row, race, steadyRate } from '../row.ts';
import { datasetSteps, releasedP2z, releasedVae, stepsPerEpoch, stepTiming } from '../specs.ts';

const FRAMES = 160;
const EPOCHS = { short: 2, long: 14 };

export default (async (bench) => {
  const project = newProject(bench.folder);
  const steps = { ...(await datasetSteps(bench, FRAMES)), vae: releasedVae(1) };
  // So that both timed runs start in a fresh process.
  await runSpec(project, { steps });
  const train = async (epochs: number) =>
    stepTiming(await runSpec(project, { steps: { ...steps, p2z: releasedP2z(epochs) } }), 'p2z');
  const moreSteps = (EPOCHS.long - EPOCHS.short) * stepsPerEpoch(FRAMES, 2);
  const ours = steadyRate(await train(EPOCHS.short), await train(EPOCHS.long), moreSteps);
  const peer = await peerScript('torch_latentflow.py', ['stage-2', bench.size.height, bench.size.width]);
  return [race('Stage 2 step, `released`, batch 2', ours, { ...peer, name: 'PyTorch' }, 25)];
}) satisfies Row;
