import { newProject, runSpec, type StepSpec, type Steps } from './pipeline.ts';
import { type Bench, steadyRate, type Timing } from './row.ts';
import { datasetSteps, HELD_OUT, stepTiming } from './specs.ts';

/** The training frames then come to whole batches. */
const FRAMES = 160;

/** The time of one optimiser step, with its share of each epoch's validation, from a short and a long training. */
export async function trainingRate(
  bench: Bench,
  before: Steps,
  training: (epochs: number) => StepSpec,
  epochs: { short: number; long: number },
): Promise<Timing> {
  const project = newProject(bench.folder);
  const steps = { ...(await datasetSteps(bench, FRAMES)), ...before };
  // So that both timed runs start in a fresh process.
  await runSpec(project, { steps });
  const train = async (count: number) =>
    stepTiming(await runSpec(project, { steps: { ...steps, timed: training(count) } }), 'timed');
  const trainingFrames = FRAMES * (1 - HELD_OUT.validation - HELD_OUT.test);
  const stepsPerEpoch = trainingFrames / Number(training(1).with?.batchSize);
  return steadyRate(await train(epochs.short), await train(epochs.long), (epochs.long - epochs.short) * stepsPerEpoch);
}
