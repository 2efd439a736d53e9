import { openDataset } from '../../artifacts/kinds/dataset.ts';
import { writeNetwork, writeScaling } from '../../artifacts/kinds/latent-files.ts';
import { trainConvolutional } from '../../models/vae/train-convolutional.ts';
import type { ConvolutionalSettings, trainVae } from '../../schemas/steps/train-vae.ts';
import type { Activity } from '../activity.ts';

const activity: Activity<typeof trainVae> = async (context) => {
  const { settings, inputs, output } = context;
  const data = await openDataset(inputs.data);
  const { meta, weights, curve, best, resumedFromEpoch } = await trainConvolutional(
    data,
    settings as ConvolutionalSettings,
    context,
  );
  await writeScaling(output, data);
  await writeNetwork(output, weights, curve);
  const parameters = Object.values(weights).reduce((sum, { length }) => sum + length, 0);
  return {
    meta,
    metrics: {
      epochs: curve.length,
      resumedFromEpoch,
      bestEpoch: best.epoch,
      validationLoss: best.validation,
      parameters,
    },
  };
};

export default activity;
