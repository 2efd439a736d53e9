import type { Tensor } from '@tensorflow/tfjs-core';
import { tf } from '../../runtime/tensorflow.ts';
import type { NetworkLayout } from '../../schemas/artifacts/estimator.ts';
import type { Layer } from '../network/layers.ts';
import type { Noise } from '../network/random.ts';
import { type Supervisor, takeRows, train } from '../network/train.ts';
import { Weights, type WeightValues } from '../network/weights.ts';
import { feedForward } from './feed-forward.ts';
import type { Recipe } from './recipe.ts';
import { recurrent } from './recurrent.ts';
import type { Fitted, Problem, Regressor, Shape } from './regressor.ts';

/** The error of the fields that the frozen decoder makes of a batch's outputs. */
export interface FieldTerm {
  batch(rows: Int32Array): Tensor[];
  meanSquare(outputs: Tensor, batch: Tensor[]): Tensor;
}

/** The members of an ensemble learn side by side, each from its own loss, and are validated as their average. */
export async function fitNetwork(
  problem: Problem,
  { layout, inputNoise, alphaEnd, ...optimisation }: Recipe,
  supervisor: Supervisor,
  field?: FieldTerm,
): Promise<Fitted> {
  const { train: rows, validation, lags, channels, outputs } = problem;
  const weights = new Weights(optimisation.seed);
  const members = membersOf(weights, problem, layout);
  const loss = ([inputs, targets, ...fields]: Tensor[], noise: Noise, ramp: Tensor): Tensor => {
    const losses = members.map((member) => {
      const estimates = member(inputNoise > 0 ? inputs.add(noise.normal(inputs.shape).mul(inputNoise)) : inputs, noise);
      const latent = estimates.sub(targets).square().mean();
      return field ? latent.add(field.meanSquare(estimates, fields).mul(ramp.mul(alphaEnd))) : latent;
    });
    return average(losses);
  };
  const batch = (taken: Int32Array): Tensor[] => [
    takeRows(rows.inputs, [lags, channels], taken),
    takeRows(rows.targets, [outputs], taken),
    ...(field?.batch(taken) ?? []),
  ];
  const validate = (): number => {
    const inputs = tf.tensor(validation.inputs, [validation.count, lags, channels]);
    const estimates = average(members.map((member) => tf.tidy(() => member(inputs))));
    return estimates.flatten().sub(validation.targets).square().mean().dataSync()[0];
  };
  try {
    const trained = await train({ ...optimisation, weights, examples: rows.count, batch, loss, validate }, supervisor);
    return { layout, weights: weights.values(), validationLoss: trained.best.validation, trained };
  } finally {
    weights.dispose();
  }
}

export function networkRegressor(shape: Shape, values: WeightValues, layout: NetworkLayout): Regressor {
  const weights = new Weights(values);
  const members = membersOf(weights, shape, layout);
  return {
    predict: (inputs) => average(members.map((member) => tf.tidy(() => member(inputs)))),
    dispose: () => weights.dispose(),
  };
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
