import { type Matrix, matrix, multiply } from '../../analysis/algebra/matrix.ts';
import { tf } from '../../runtime/tensorflow.ts';
import type { WeightValues } from '../network/weights.ts';
import type { Fitted, Problem, Regressor, Shape } from './regressor.ts';
import { bestRidge, halfDecades } from './ridge.ts';

/** Ridge regression: linear stochastic estimation, with several delays where there is a history. */
export function fitLinear({ train, validation, lags, channels, outputs }: Problem): Fitted {
  const [inputs, heldOut] = [train, validation].map(({ count, inputs }) => matrix(count, lags * channels, inputs));
  const targets = matrix(train.count, outputs, train.targets);
  const solve = (products: Matrix, right: Matrix, features: Matrix): Matrix =>
    bestRidge(products, right, features, validation.targets, halfDecades(1, -8)).solution;
  const across = (a: Matrix, b: Matrix): Matrix => multiply(a, b, { transposeA: true });
  const between = (a: Matrix, b: Matrix): Matrix => multiply(a, b, { transposeB: true });
  // Both forms give the same weights, so the one with the smaller matrix is solved.
  const solution =
    inputs.columns <= inputs.rows
      ? solve(across(inputs, inputs), across(inputs, targets), heldOut)
      : across(inputs, solve(between(inputs, inputs), targets, between(heldOut, inputs)));
  return { layout: { model: 'linear' }, weights: { linear: new Float32Array(solution.values) } };
}

export function linearRegressor({ lags, channels, outputs }: Shape, { linear }: WeightValues): Regressor {
  const weights = tf.tensor2d(linear, [lags * channels, outputs]);
  return {
    predict: (inputs) => tf.matMul(inputs.reshape([-1, lags * channels]), weights),
    dispose: () => weights.dispose(),
  };
}
