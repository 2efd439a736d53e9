import type { EstimatorMeta } from '../../schemas/artifacts/estimator.ts';
import type { Dataset } from '../../schemas/dataset.ts';
import type { Supervisor } from '../network/train.ts';
import { fitPodBasis } from '../pod/fit.ts';
import { podSpace } from '../pod/space.ts';
import { createEstimator, type Estimator } from './estimator.ts';
import { fitEstimator } from './fit.ts';
import { speedUpOf } from './rate.ts';

/** A linear estimate holds next to nothing of weaker modes. */
const MODES = 64;

/** Linear stochastic estimation on POD modes, from the same span of pressure that `rival` sees. */
export async function fitLinearBaseline(
  data: Dataset,
  rival: EstimatorMeta,
  supervisor: Supervisor,
): Promise<Estimator> {
  const speedUp = speedUpOf(rival, data.record);
  const history = {
    before: Math.round(rival.window.before * speedUp),
    after: Math.round(rival.window.after * speedUp),
  };
  const space = podSpace(await fitPodBasis(data, MODES));
  const { parameters } = await fitEstimator(data, space, { model: 'linear', history, seed: 0 }, supervisor);
  const baseline = createEstimator(parameters, space);
  return {
    ...baseline,
    dispose() {
      baseline.dispose();
      space.dispose();
    },
  };
}
