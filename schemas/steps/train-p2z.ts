import * as z from 'zod';
import { InputError } from '../errors.ts';
import { defineStep } from '../step.ts';
import { preset, seed } from '../training-settings.ts';

const samples = z.int().min(0).max(100_000);

const settings = z.strictObject({
  preset,
  model: z
    .enum(['blend', 'linear', 'local', 'kernel', 'mlp', 'residual', 'recurrent'])
    .optional()
    .describe(
      'The regressor. By default `blend`: a network and the two ridges, in the shares that validate best. With a ' +
        'network setting it is `recurrent` with a history and `mlp` without one.',
    ),
  history: z
    .union([z.literal(0), z.strictObject({ before: samples, after: samples.default(0) })], {
      error: 'expected 0, or sample counts such as { before: 12, after: 2 }',
    })
    .optional()
    .describe(
      'The pressure samples round each instant that an estimate sees. By default a window of about three shedding ' +
        'periods where the pressure was logged faster than the PIV, and otherwise 0. `blend` and `local` try others too.',
    ),
  taps: z
    .array(z.union([z.int(), z.string()]), { error: 'expected a list of taps, such as [12, 16, 18]' })
    .min(1)
    .optional()
    .describe('The taps that it may read, by your own numbers or names. All by default.'),
  blocks: z.int().min(0).max(32).optional().describe('Networks: the blocks of dense layers.'),
  width: z.int().min(4).max(4096).optional().describe('Networks: the width of those layers.'),
  dropout: z.number().min(0).lt(1).optional().describe('Networks: the share of units that each training step drops.'),
  ensemble: z.int().min(1).max(32).optional().describe('Networks: how many are trained and averaged.'),
  epochs: z
    .int()
    .min(1)
    .optional()
    .describe('Networks: passes over the training frames. The best one on validation is kept.'),
  batchSize: z.int().min(1).optional().describe('Networks: snapshots per training step.'),
  learningRate: z.number().positive().optional().describe("Networks: the optimiser's step size."),
  alphaEnd: z
    .number()
    .min(0)
    .optional()
    .describe(
      'Networks: the weight α of the field error through the frozen decoder in the last epoch. It rises from 0.',
    ),
  transport: z
    .number()
    .min(0)
    .max(100)
    .optional()
    .describe(
      'Networks: the weight of snapshots that are moved a little in time, as further examples. `blend` finds it by ' +
        'trials, and for other models it is 0 by default.',
    ),
  seed,
});

export type P2zSettings = z.output<typeof settings>;
export type Model = NonNullable<P2zSettings['model']>;

const PAPER = {
  model: 'residual',
  history: 0,
  blocks: 3,
  width: 256,
  dropout: 0.2,
  ensemble: 1,
  epochs: 1000,
  batchSize: 2,
  learningRate: 1e-3,
  alphaEnd: 0.01,
} satisfies Partial<P2zSettings>;

const PRESETS = { paper: PAPER, released: { ...PAPER, batchSize: 1, learningRate: 1e-4 } };

/** The settings that the user gave, as far as they differ from what would hold without them. */
export function givenSettings(resolved: P2zSettings): (keyof P2zSettings)[] {
  const defaults: P2zSettings = { ...settings.parse({}), ...(resolved.preset && PRESETS[resolved.preset]) };
  return (Object.keys(resolved) as (keyof P2zSettings)[]).filter((name) => resolved[name] !== defaults[name]);
}

export const trainP2z = defineStep({
  summary: 'Stage 2: learns the map from pressure to the latent space, and calibrates its uncertainty.',
  inputs: { data: 'dataset', latent: 'latent' },
  output: 'estimator',
  metrics: ['model', 'historyBefore', 'historyAfter', 'validationLoss', 'epochs', 'resumedFromEpoch', 'bestEpoch'],
  tensorFlow: true,
  queue: 'train',
  threads: (_settings, _cores, share) => Math.min(share, 4),
  settings,
  resolve(given) {
    const resolved = { ...(given.preset && PRESETS[given.preset]), ...given };
    if (resolved.preset === 'paper' && resolved.batchSize === 1) {
      throw new InputError("The paper's network normalises each batch, which needs a batchSize of at least 2.");
    }
    return resolved;
  },
});
