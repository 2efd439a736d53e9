import { join } from 'node:path';
import { createEstimator, type Estimator, type EstimatorParameters } from '../../models/estimator/estimator.ts';
import type { Envelope } from '../../models/guards/envelope.ts';
import type { EpochRecord } from '../../schemas/artifacts/latent.ts';
import type { Frames } from '../../schemas/flow.ts';
import { readArrays, writeArrays } from '../arrow-arrays.ts';
import { type Artifact, openRef } from '../artifact.ts';
import { openLatent } from './latent.ts';
import { readWeights, writeNetwork } from './latent-files.ts';

const SCALING = 'scaling.arrow';
const REFLECTION = 'reflection.arrow';
const ENVELOPE = 'envelope.arrow';
const BAND = 'band.arrow';

type Floats<Names extends PropertyKey> = Record<Names, Float32Array>;

export interface StoredEstimator extends Estimator {
  /** One frame: half the width of the 90 % band round each estimate. */
  band: Frames;
  envelope: Envelope;
}

/** Loads TensorFlow. The caller disposes of the estimator, which frees its latent space too. */
export async function openEstimator(artifact: Artifact<'estimator'>): Promise<StoredEstimator> {
  const { folder, files, meta } = artifact;
  const scaling = await readArrays<Floats<string>>(join(folder, SCALING));
  const parameters: EstimatorParameters = {
    ...meta,
    weights: await readWeights(artifact),
    input: { centre: scaling.inputCentre, spread: scaling.inputSpread },
    output: { centre: scaling.outputCentre, spread: scaling.outputSpread },
    reflection:
      REFLECTION in files
        ? await readArrays<{ channels: Int32Array; matrix: Float32Array }>(join(folder, REFLECTION))
        : undefined,
  };
  const band = await readArrays<Floats<keyof Frames>>(join(folder, BAND));
  const envelope = await readArrays<Floats<keyof Envelope>>(join(folder, ENVELOPE));
  const estimator = createEstimator(parameters, await openLatent(openRef<'latent'>(artifact, 'latent')));
  const dispose = (): void => {
    estimator.dispose();
    estimator.space.dispose();
  };
  return { ...estimator, band, envelope, dispose };
}

export async function writeEstimator(
  folder: string,
  { weights, input, output, reflection }: EstimatorParameters,
  { band, envelope, curve }: Pick<StoredEstimator, 'band' | 'envelope'> & { curve?: EpochRecord[] },
): Promise<void> {
  await writeNetwork(folder, weights, curve);
  await writeArrays(join(folder, SCALING), {
    inputCentre: input.centre,
    inputSpread: input.spread,
    outputCentre: output.centre,
    outputSpread: output.spread,
  });
  if (reflection) await writeArrays(join(folder, REFLECTION), reflection);
  await writeArrays(join(folder, BAND), { ...band });
  await writeArrays(join(folder, ENVELOPE), { ...envelope });
}
