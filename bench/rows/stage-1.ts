import { peerScript } from '../peer.ts';
import { newProject, runSpec } from '../pipeline.ts';
import { type Row, race, steadyRate } from '../row.ts';
import { datasetSteps, releasedVae, stepsPerEpoch, stepTiming } from '../specs.ts';

const FRAMES = 160;
const EPOCHS = { short: 1, long: 4 };

export default (async (bench) => {
  const project = newProject(bench.folder);
  const steps = await datasetSteps(bench, FRAMES);
  const train = async (epochs: number) =>
    stepTiming(await runSpec(project, { steps: { ...steps, vae: releasedVae(epochs) } }), 'vae');
  const moreSteps = (EPOCHS.long - EPOCHS.short) * stepsPerEpoch(FRAMES, 4);
  const ours = steadyRate(await train(EPOCHS.short), await train(EPOCHS.long), moreSteps);
  const peer = await peerScript('torch_latentflow.py', ['stage-1', bench.size.height, bench.size.width]);
  return [race('Stage 1 step, `released`, batch 4', ours, { ...peer, name: 'PyTorch' }, 10)];
}) satisfies Row;
