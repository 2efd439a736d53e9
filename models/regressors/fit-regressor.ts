import type { RegressorLayout } from '../../schemas/artifacts/estimator.ts';
import type { P2zSettings } from '../../schemas/steps/train-p2z.ts';
import type { Supervisor } from '../network/train.ts';
import { fitKernel } from './kernel.ts';
import { fitLinear } from './linear.ts';
import { type FieldTerm, fitNetwork } from './network.ts';
import { recipeFor } from './recipe.ts';
import type { Fitted, Problem } from './regressor.ts';

export function isNetwork(model?: RegressorLayout['model']): boolean {
  return model !== 'linear' && model !== 'kernel';
}

export async function fitRegressor(
  problem: Problem,
  settings: P2zSettings,
  supervisor: Supervisor,
  field?: FieldTerm,
): Promise<Fitted> {
  const { model = problem.lags > 1 ? 'recurrent' : 'mlp' } = settings;
  if (model === 'linear') return fitLinear(problem);
  if (model === 'kernel') return fitKernel(problem);
  const network = await fitNetwork(problem, recipeFor(settings, model, problem.train.count), supervisor, field);
  const isLeftToUs = Object.entries(settings).every(
    ([name, value]) => value === undefined || name === 'history' || name === 'seed',
  );
  if (!isLeftToUs) return network;
  // With few snapshots or a nearly linear flow a network can lose, and the default should not.
  const linear = fitLinear(problem);
  return linear.validationLoss < network.validationLoss ? linear : network;
}
