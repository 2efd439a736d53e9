import type { NetworkLayout } from '../../schemas/artifacts/estimator.ts';
import type { P2zSettings } from '../../schemas/steps/train-p2z.ts';
import type { Training } from '../network/train.ts';

type Optimisation = Pick<
  Training,
  'epochs' | 'batchSize' | 'learningRate' | 'schedule' | 'weightDecay' | 'muonDecay' | 'seed'
>;

export interface Recipe extends Optimisation {
  layout: NetworkLayout;
  /** The deviation of the noise that training adds to the scaled pressure. */
  inputNoise: number;
  alphaEnd: number;
}

/** Chosen on validation frames. A thousand snapshots are few, so an ensemble gains more than longer training. */
const TUNED = {
  recurrent: { width: 192, blocks: 1, dropout: 0, ensemble: 2, epochs: 30, learningRate: 0.015 },
  dense: { width: 128, blocks: 3, dropout: 0.1, ensemble: 4, epochs: 45, learningRate: 0.01 },
};
const BATCH_SIZE = 64;
/** Few examples get more epochs, and very many get fewer. */
const STEPS = { least: 400, most: 4000 };
/** With fewer examples than this a network overfits, which more dropout prevents. A recurrent one then gains from more steps. */
const AMPLE_EXAMPLES = 1000;
const MOST_SCARCITY = 3;
const DROPOUT_PER_SCARCITY = { recurrent: 0.12, dense: 0.05 };
const RELEASED_WEIGHT_DECAY = 1e-4;

/** Fills in what the settings and their preset leave open, which depends on the model and the amount of data. */
export function recipeFor(settings: P2zSettings, model: NetworkLayout['model'], examples: number): Recipe {
  const family = model === 'recurrent' ? model : 'dense';
  const tuned = TUNED[family];
  const scarcity = Math.min(MOST_SCARCITY, Math.max(1, AMPLE_EXAMPLES / examples));
  const { preset, seed, alphaEnd = 0, batchSize = BATCH_SIZE, learningRate = tuned.learningRate } = settings;
  const { width = tuned.width, blocks = tuned.blocks, ensemble = tuned.ensemble } = settings;
  const { dropout = tuned.dropout + DROPOUT_PER_SCARCITY[family] * (scarcity - 1) } = settings;
  const stepsPerEpoch = Math.ceil(examples / BATCH_SIZE);
  const least = STEPS.least * (family === 'recurrent' ? Math.min(scarcity, stepsPerEpoch) : 1);
  const steps = Math.min(STEPS.most, Math.max(least, tuned.epochs * stepsPerEpoch));
  const { epochs = Math.ceil(steps / stepsPerEpoch) } = settings;
  const layout: NetworkLayout = { model, style: preset ?? 'tuned', width, blocks, dropout, ensemble };
  const common = { layout, alphaEnd, epochs, batchSize, learningRate, seed };
  if (!preset) return { ...common, schedule: 'cosine', muonDecay: 0.3, inputNoise: 0.05 };
  const weightDecay = preset === 'released' ? RELEASED_WEIGHT_DECAY : 0;
  return { ...common, schedule: 'constant', weightDecay, inputNoise: 0 };
}
