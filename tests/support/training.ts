import { packageFile } from '../../runtime/package-files.ts';
import { counted } from './counting.ts';

const sample = (name) => packageFile('pipelines', 'sample', name);

/** A short pipeline on the sample, in which both stages train for long enough to save checkpoints. */
export function trainingSteps({ vaeEpochs = 400, p2zEpochs = 250 } = {}) {
  const sturdy = { threads: 1, retry: { attempts: 10 } };
  const pressure = { file: sample('cp_at_piv.npy'), rateHz: 15, startS: 0.25, unit: 'cp' };
  return {
    piv: { uses: 'ingest-piv', with: { files: sample('piv.npz'), rateHz: 15, startS: 0.25 }, ...sturdy },
    pressure: { uses: 'ingest-pressure', with: pressure, ...sturdy },
    data: { uses: 'normalize', inputs: { flow: 'piv', pressure: 'pressure' }, ...sturdy },
    vae: {
      uses: 'train-vae',
      inputs: { data: 'data' },
      with: { latentDim: 8, modes: 16, epochs: vaeEpochs },
      ...sturdy,
    },
    p2z: {
      uses: 'train-p2z',
      inputs: { data: 'data', latent: 'vae' },
      with: { model: 'mlp', ensemble: 1, epochs: p2zEpochs },
      ...sturdy,
    },
    note: counted('note', { script: 'cp "$PIPELINE_IN_P2Z"/* "$PIPELINE_OUT"', inputs: { p2z: 'p2z' }, ...sturdy }),
  };
}

export const artifactsOf = ({ steps }) => steps.map(({ name, variants, artifact }) => [name, variants, artifact]);
