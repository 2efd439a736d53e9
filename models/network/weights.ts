import type { Tensor, Variable } from '@tensorflow/tfjs-core';
import { tf } from '../../runtime/tensorflow.ts';
import { INITIAL_WEIGHTS, Noise } from './random.ts';

export type WeightValues = Record<string, Float32Array>;

/** A network's variables by name. Build the same layers on it to train, or to use stored values. */
export class Weights {
  readonly variables = new Map<string, Variable>();
  private readonly source: Noise | WeightValues;

  /** A seed starts them at random. Stored values make a frozen network, which gets no gradients. */
  constructor(source: number | WeightValues) {
    this.source = typeof source === 'number' ? new Noise(source, INITIAL_WEIGHTS) : source;
  }

  /** Starts uniformly within ±bound. */
  random(name: string, shape: number[], bound: number): Variable {
    return this.add(name, shape, true, (noise) =>
      noise
        .uniform(shape)
        .sub(0.5)
        .mul(2 * bound),
    );
  }

  filled(name: string, shape: number[], value: number): Variable {
    return this.add(name, shape, true, () => tf.fill(shape, value));
  }

  /** Has no gradient: the loss function assigns to it, as batch normalisation does to its running means. */
  statistic(name: string, shape: number[], value: number): Variable {
    return this.add(name, shape, false, () => tf.fill(shape, value));
  }

  values(): WeightValues {
    const entries = [...this.variables].map(([name, variable]) => [name, variable.dataSync()]);
    return Object.fromEntries(entries);
  }

  assign(values: WeightValues): void {
    for (const [name, variable] of this.variables)
      tf.tidy(() => variable.assign(tf.tensor(values[name], variable.shape)));
  }

  dispose(): void {
    for (const variable of this.variables.values()) variable.dispose();
  }

  private add(name: string, shape: number[], trainable: boolean, start: (noise: Noise) => Tensor): Variable {
    if (this.variables.has(name)) throw new Error(`Two weights are named ${name}`);
    const { source } = this;
    const variable = tf.tidy(() =>
      source instanceof Noise
        ? tf.variable(start(source), trainable)
        : tf.variable(tf.tensor(source[name], shape), false),
    );
    this.variables.set(name, variable);
    return variable;
  }
}
