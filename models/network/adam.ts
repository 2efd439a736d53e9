import { FLOAT } from '../../runtime/binding.ts';
import type { Graph } from '../../runtime/graph.ts';
import type { GraphVariable } from '../../runtime/graph-state.ts';
import { tf } from '../../runtime/tensorflow.ts';

const BETA_1 = 0.9;
const BETA_2 = 0.999;
const EPSILON = 1e-8;

/** Both bias corrections go into the rate and ε, which gives Adam as published. TensorFlow's leaves ε uncorrected. */
export function adamConstants(step: number, learningRate: number): [rate: number, epsilon: number] {
  const correction = Math.sqrt(1 - BETA_2 ** (step + 1));
  return [(learningRate * correction) / (1 - BETA_1 ** (step + 1)), EPSILON * correction];
}

/** Adds the node that updates a weight and its two moments in place, once `ready` has run. */
export function addAdamUpdate(
  graph: Graph,
  variables: GraphVariable[],
  { gradient, rate, epsilon, ready }: Record<'gradient' | 'rate' | 'epsilon' | 'ready', string>,
): string {
  const [zero, beta1, beta2] = tf.tidy(() => [0, BETA_1, BETA_2].map((value) => graph.nameOf(tf.scalar(value))));
  // The zeros stand for the powers of β, and so turn the operation's own corrections off.
  const inputs = [...variables.map(({ handle }) => handle), zero, zero, rate, beta1, beta2, epsilon, gradient];
  return graph.add('ResourceApplyAdam', { T: FLOAT }, inputs, [ready]);
}
