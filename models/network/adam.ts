import type { Scalar, Tensor, Variable } from '@tensorflow/tfjs-core';
import { Graph } from '../../runtime/graph.ts';
import { runOp, tf } from '../../runtime/tensorflow.ts';
import type { Weights, WeightValues } from './weights.ts';

const BETA_1 = 0.9;
const BETA_2 = 0.999;
const EPSILON = 1e-8;
const FLOAT = { type: 'float32' } as const;
const SCALAR = { dtype: 'float32', shape: [] as number[] } as const;

/** One of the graph's own variables, which it changes in place. */
interface Slot {
  shape: number[];
  handle: string;
  value: string;
  newValue: string;
  assigned: string;
}

/**
 * Adam on a loss, with the forward pass, the gradients and the update recorded once as one graph. The graph holds
 * the weights while it trains: `pull` copies them back.
 */
export class Adam {
  private readonly graph = new Graph();
  private readonly slots = new Map<string, Slot>();
  private readonly inputs: string[];
  private readonly rate = this.graph.placeholder(SCALAR);
  private readonly epsilon = this.graph.placeholder(SCALAR);
  private readonly lossAfterUpdate: string;

  /** `loss` is called once, on `sample`, and later steps must give tensors of the same shapes. */
  constructor(
    private readonly weights: Weights,
    sample: Tensor[],
    loss: (inputs: Tensor[]) => Tensor,
    weightDecay: number,
  ) {
    const { graph } = this;
    const named = [...weights.variables];
    const start = weights.values();
    this.inputs = sample.map((tensor) => graph.placeholder(tensor));
    for (const [index, tensor] of sample.entries()) graph.bind(tensor, this.inputs[index]);
    for (const [name, variable] of named) graph.bind(variable, this.addSlot(name, variable.shape).value);
    const trained = named.map(([, variable]) => variable).filter(({ trainable }) => trainable);
    const [value, ...changes] = tf.tidy(() =>
      graph.record(() => {
        const { value, grads } = tf.variableGrads(() => loss(sample) as Scalar, trained);
        const decayed = (weight: Variable): Tensor =>
          weightDecay > 0 ? grads[weight.name].add(weight.mul(weightDecay)) : grads[weight.name];
        const changes = named.map(([, weight]) => (weight.trainable ? decayed(weight) : weight));
        return [value, ...changes].map((tensor) => graph.nameOf(tensor));
      }),
    );
    // A weight that is still being read would be copied by its update.
    const computed = graph.add('NoOp', {}, [], [value, ...changes]);
    const updates = named.map(([name, variable], index) => this.addUpdate(name, variable, changes[index], computed));
    this.lossAfterUpdate = graph.add('Identity', { T: FLOAT }, [value], updates);
    this.restore(start);
  }

  /** `step` counts from 0. Returns the loss before the update. */
  descend(inputs: Tensor[], step: number, learningRate: number): number {
    // The bias corrections go into the rate and ε, which gives the paper's form of Adam and not TensorFlow's.
    const correction = Math.sqrt(1 - BETA_2 ** (step + 1));
    const feeds = Object.fromEntries(inputs.map((tensor, index) => [this.inputs[index], tensor]));
    return tf.tidy(() => {
      feeds[this.rate] = tf.scalar((learningRate * correction) / (1 - BETA_1 ** (step + 1)));
      feeds[this.epsilon] = tf.scalar(EPSILON * correction);
      return this.graph.run(feeds, [this.lossAfterUpdate])[0].dataSync()[0];
    });
  }

  pull(): void {
    tf.tidy(() => {
      const values = this.read([...this.weights.variables.keys()]);
      for (const [index, variable] of [...this.weights.variables.values()].entries()) variable.assign(values[index]);
    });
  }

  /** The weights and both moments. */
  state(): WeightValues {
    const names = [...this.slots.keys()];
    const tensors = this.read(names);
    const entries = names.map((name, index) => [name, tensors[index].dataSync()]);
    tf.dispose(tensors);
    return Object.fromEntries(entries);
  }

  /** What `state` leaves out starts at zero. */
  restore(state: WeightValues): void {
    tf.tidy(() => {
      const feeds = [...this.slots].map(([name, { newValue, shape }]) => [
        newValue,
        // The graph frees this on one of its own threads, where memory that JavaScript owns must not be freed.
        runOp('DeepCopy', {}, [state[name] ? tf.tensor(state[name], shape) : tf.zeros(shape)])[0],
      ]);
      this.graph.run(
        Object.fromEntries(feeds),
        [...this.slots.values()].map(({ assigned }) => assigned),
      );
    });
  }

  dispose(): void {
    this.graph.dispose();
  }

  private read(names: string[]): Tensor[] {
    return this.graph.run(
      {},
      names.map((name) => this.slot(name).value),
    );
  }

  private slot(name: string): Slot {
    return this.slots.get(name) as Slot;
  }

  private addSlot(name: string, shape: number[]): Slot {
    const { graph } = this;
    const handle = graph.add('VarHandleOp', { dtype: FLOAT, shape: { shape }, shared_name: name });
    const newValue = graph.placeholder({ dtype: 'float32', shape });
    const assignment = graph.add('AssignVariableOp', { dtype: FLOAT }, [handle, newValue]);
    const assigned = graph.add('Identity', { T: FLOAT }, [newValue], [assignment]);
    const slot = { shape, handle, value: graph.add('ReadVariableOp', { dtype: FLOAT }, [handle]), newValue, assigned };
    this.slots.set(name, slot);
    return slot;
  }

  private addUpdate(name: string, { trainable, shape }: Variable, change: string, computed: string): string {
    const { graph } = this;
    const { handle } = this.slot(name);
    if (!trainable) return graph.add('AssignVariableOp', { dtype: FLOAT }, [handle, change], [computed]);
    const moments = ['first', 'second'].map((moment) => this.addSlot(`${name}/${moment}`, shape).handle);
    const [zero, beta1, beta2] = tf.tidy(() => [0, BETA_1, BETA_2].map((value) => graph.nameOf(tf.scalar(value))));
    const inputs = [handle, ...moments, zero, zero, this.rate, beta1, beta2, this.epsilon, change];
    return graph.add('ResourceApplyAdam', { T: FLOAT }, inputs, [computed]);
  }
}
