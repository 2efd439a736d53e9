import type { Tensor } from '@tensorflow/tfjs-core';
import { tf } from '../../runtime/tensorflow.ts';
import type { P2zSettings } from '../../schemas/steps/train-p2z.ts';
import type { Layer } from '../network/layers.ts';
import type { Noise } from '../network/random.ts';
import { epochsAt, LEAST_STEPS, type Supervisor, takeRows, train } from '../network/train.ts';
import { Weights, type WeightValues } from '../network/weights.ts';
import { feedForward, type NetworkLayout } from './feed-forward.ts';
import { recurrent } from './recurrent.ts';
import { committee, type Fitted, type Problem, type Regressor, type RegressorKind, type Shape } from './regressor.ts';
import { transportTerm } from './transport-term.ts';

/** Chosen on validation frames. A thousand snapshots are few, so an ensemble gains more than longer training. */
const TUNED = {
  recurrent: { width: 192, blocks: 1, dropout: 0, ensemble: 2, epochs: 30, learningRate: 0.015 },
  dense: { width: 128, blocks: 3, dropout: 0.1, ensemble: 4, epochs: 45, learningRate: 0.01 },
};
const BATCH_SIZE = 64;
/** Transported snapshots fill the rest of a batch. Against overfitting, they make a snapshot `worth` more than one. */
const WITH_TRANSPORT = { batchSize: 32, epochs: 40, worth: 1.7 };
/** A network that is just large enough to show what a setting does. */
const PILOT = { width: 128, stepsPerExample: 0.6, leastSteps: 200, mostSteps: 1000 };
/** Few examples get more epochs, and very many get fewer. */
const MOST_STEPS = 4000;
/** With fewer examples than this a network overfits, which more dropout prevents. A recurrent one then gains from more steps. */
const AMPLE_EXAMPLES = 1000;
const MOST_SCARCITY = 3;
const DROPOUT_PER_SCARCITY = { recurrent: 0.12, dense: 0.05 };
const RELEASED_WEIGHT_DECAY = 1e-4;

/** How a network is optimised. `inputNoise` is the deviation of the noise that is added to the scaled pressure. */
const STYLES = {
  tuned: { schedule: 'cosine', muonDecay: 0.3, inputNoise: 0.05 },
  paper: { schedule: 'constant', inputNoise: 0 },
  released: { schedule: 'constant', weightDecay: RELEASED_WEIGHT_DECAY, inputNoise: 0 },
} as const;

export function network(model: NetworkLayout['model']): RegressorKind<NetworkLayout> {
  return {
    settings: [
      'preset',
      'blocks',
      'width',
      'dropout',
      'ensemble',
      'epochs',
      'batchSize',
      'learningRate',
      'alphaEnd',
      'transport',
      'seed',
    ],
    fit: (problem, settings, supervisor) => fit(model, problem, settings, supervisor),
    load,
  };
}

export function usualNetwork(lags: number): 'recurrent' | 'mlp' {
  return lags > 1 ? 'recurrent' : 'mlp';
}

/** Pilots take equally many steps, with or without transported snapshots. */
export function pilotSettings(examples: number, transport: number, seed: number): P2zSettings {
  const steps = Math.min(PILOT.mostSteps, Math.max(PILOT.leastSteps, PILOT.stepsPerExample * examples));
  const stepsPerEpoch = Math.ceil(examples / (transport > 0 ? WITH_TRANSPORT.batchSize : BATCH_SIZE));
  return { width: PILOT.width, ensemble: 1, epochs: Math.ceil(steps / stepsPerEpoch), transport, seed };
}

/** The members of an ensemble learn side by side, each from its own loss, and are validated as their average. */
async function fit(
  model: NetworkLayout['model'],
  problem: Problem,
  settings: P2zSettings,
  supervisor: Supervisor,
): Promise<Fitted<NetworkLayout>> {
  const { train: rows, validation, lags, channels, outputs, fieldTerm: field } = problem;
  const moved = settings.transport ? await transportTerm(problem) : undefined;
  const chosen = withDefaults({ ...settings, transport: moved && settings.transport }, model, rows.count);
  const { width, blocks, dropout, ensemble, alphaEnd, transport, ...optimisation } = chosen;
  const layout: NetworkLayout = { model, style: settings.preset ?? 'tuned', width, blocks, dropout, ensemble };
  const { inputNoise, ...style } = STYLES[layout.style];
  const weights = new Weights(optimisation.seed);
  const members = membersOf(weights, problem, layout);
  const loss = ([measured, targets, ...rest]: Tensor[], noise: Noise, ramp: Tensor): Tensor => {
    const [movedInputs, movedTargets] = moved ? rest.splice(0, 2) : [];
    const inputs = moved ? tf.concat([measured, movedInputs]) : measured;
    const losses = members.map((member) => {
      const all = member(inputNoise > 0 ? inputs.add(noise.normal(inputs.shape).mul(inputNoise)) : inputs, noise);
      const [estimates, ofMoved] = moved ? tf.split(all, [measured.shape[0], movedInputs.shape[0]]) : [all];
      let total = estimates.sub(targets).square().mean();
      if (moved) total = total.add(moved.meanSquare(ofMoved, movedTargets).mul(transport));
      return field ? total.add(field.meanSquare(estimates, rest).mul(ramp.mul(alphaEnd))) : total;
    });
    return average(losses);
  };
  const batch = (taken: Int32Array): Tensor[] => [
    takeRows(rows.inputs, [lags, channels], taken),
    takeRows(rows.targets, [outputs], taken),
    ...(moved?.batch(taken) ?? []),
    ...(field?.batch(taken) ?? []),
  ];
  const validate = (): number => {
    const inputs = tf.tensor(validation.inputs, [validation.count, lags, channels]);
    const estimates = average(members.map((member) => tf.tidy(() => member(inputs))));
    return estimates.flatten().sub(validation.targets).square().mean().dataSync()[0];
  };
  try {
    const trained = await train(
      { ...optimisation, ...style, weights, examples: rows.count, batch, loss, validate },
      supervisor,
    );
    return { layout, weights: weights.values(), validationLoss: trained.best.validation, trained, chosen };
  } finally {
    weights.dispose();
  }
}

/** Fills in what the settings and their preset leave open, which depends on the model and the amount of data. */
function withDefaults(settings: P2zSettings, model: NetworkLayout['model'], examples: number) {
  const family = model === 'recurrent' ? model : 'dense';
  const { seed, alphaEnd = 0, transport = 0 } = settings;
  const tuned = { ...TUNED[family], batchSize: BATCH_SIZE, ...(transport > 0 && WITH_TRANSPORT) };
  const worth = transport > 0 ? WITH_TRANSPORT.worth * examples : examples;
  const scarcity = Math.min(MOST_SCARCITY, Math.max(1, AMPLE_EXAMPLES / worth));
  const { batchSize = tuned.batchSize, learningRate = tuned.learningRate } = settings;
  const { width = tuned.width, blocks = tuned.blocks, ensemble = tuned.ensemble } = settings;
  const { dropout = tuned.dropout + DROPOUT_PER_SCARCITY[family] * (scarcity - 1) } = settings;
  const stepsPerEpoch = Math.ceil(examples / tuned.batchSize);
  const least = LEAST_STEPS * (family === 'recurrent' && transport === 0 ? Math.min(scarcity, stepsPerEpoch) : 1);
  const steps = Math.min(MOST_STEPS, Math.max(least, tuned.epochs * stepsPerEpoch));
  const usual = { epochs: Math.ceil(steps / stepsPerEpoch), batchSize: tuned.batchSize };
  const { epochs = epochsAt(batchSize, examples, usual) } = settings;
  return { width, blocks, dropout, ensemble, alphaEnd, transport, epochs, batchSize, learningRate, seed };
}

function load(shape: Shape, values: WeightValues, layout: NetworkLayout): Regressor {
  const weights = new Weights(values);
  const members = membersOf(weights, shape, layout);
  return committee(
    (inputs) => members.map((member) => ({ share: 1 / members.length, outputs: tf.tidy(() => member(inputs)) })),
    () => weights.dispose(),
  );
}

function membersOf(weights: Weights, shape: Shape, layout: NetworkLayout): Layer[] {
  const inputs = shape.lags * shape.channels;
  return Array.from({ length: layout.ensemble }, (_, member): Layer => {
    const name = `member${member}`;
    if (layout.model === 'recurrent') return recurrent(weights, name, shape, layout);
    const network = feedForward(weights, name, inputs, shape.outputs, layout);
    return (windows, noise) => network(windows.reshape([-1, inputs]), noise);
  });
}

function average(terms: Tensor[]): Tensor {
  return terms.length > 1 ? tf.addN(terms).div(terms.length) : terms[0];
}
