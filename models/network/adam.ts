import type { Scalar, Tensor } from '@tensorflow/tfjs-core';
import { Graph } from '../../runtime/graph.ts';
import { runOp, tf } from '../../runtime/tensorflow.ts';
import { muonStep } from './muon.ts';
import type { Weights, WeightValues } from './weights.ts';

const BETA_1 = 0.9;
const BETA_2 = 0.999;
const EPSILON = 1e-8;
const FLOAT = { type: 'float32' } as const;
const SCALAR = { dtype: 'float32', shape: [] as number[] } as const;

export interface Decay {
  /** Added to the gradient. */
  weightDecay?: number;
  /** When given, Muon steps the matrices instead of Adam, and shrinks them by this times the learning rate. */
  muonDecay?: number;
}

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
  private readonly plainRate = this.graph.placeholder(SCALAR);
  private readonly epsilon = this.graph.placeholder(SCALAR);
  private readonly lossAfterUpdate: string;

  /** `loss` is called once, on `sample`, and later steps must give tensors of the same shapes. */
  constructor(
    private readonly weights: Weights,
    sample: Tensor[],
    loss: (inputs: Tensor[]) => Tensor,
    { weightDecay, muonDecay }: Decay,
  ) {
    const { graph } = this;
    const named = [...weights.variables];
    const start = weights.values();
    this.inputs = sample.map((tensor) => graph.placeholder(tensor));
    for (const [index, tensor] of sample.entries()) graph.bind(tensor, this.inputs[index]);
    for (const [name, variable] of named) graph.bind(variable, this.addSlot(name, variable.shape).value);
    const trained = named.map(([, variable]) => variable).filter(({ trainable }) => trainable);
    const gradients = new Map<string, string>();
    const assignments = new Map<string, string>();
    const value = tf.tidy(() => {
      const standIn = (shape: number[], name: string): Tensor => {
        const tensor = tf.tensor(new Float32Array(tf.util.sizeFromShape(shape)), shape);
        graph.bind(tensor, name);
        return tensor;
      };
      return graph.record(() => {
        const { value, grads } = tf.variableGrads(() => loss(sample) as Scalar, trained);
        for (const [name, weight] of named) {
          const gradient = grads[weight.name];
          if (!weight.trainable) assignments.set(name, graph.nameOf(weight));
          else if (muonDecay !== undefined && weight.rank === 2) {
            const momentum = standIn(weight.shape, this.addSlot(`${name}/first`, weight.shape).value);
            const stepped = muonStep(weight, gradient, momentum, standIn([], this.plainRate), muonDecay);
            assignments.set(name, graph.nameOf(stepped[0])).set(`${name}/first`, graph.nameOf(stepped[1]));
          } else gradients.set(name, graph.nameOf(weightDecay ? gradient.add(weight.mul(weightDecay)) : gradient));
        }
        return graph.nameOf(value);
      });
    });
    // A weight that is still being read would be copied by its update.
    const computed = graph.add('NoOp', {}, [], [value, ...gradients.values(), ...assignments.values()]);
    const updates = [
      ...[...gradients].map(([name, gradient]) => this.addUpdate(name, gradient, computed)),
      ...[...assignments].map(([name, newValue]) =>
        graph.add('AssignVariableOp', { dtype: FLOAT }, [this.slot(name).handle, newValue], [computed]),
      ),
    ];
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
      feeds[this.plainRate] = tf.scalar(learningRate);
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

  private addUpdate(name: string, gradient: string, computed: string): string {
    const { graph } = this;
    const { handle, shape } = this.slot(name);
    const moments = ['first', 'second'].map((moment) => this.addSlot(`${name}/${moment}`, shape).handle);
    const [zero, beta1, beta2] = tf.tidy(() => [0, BETA_1, BETA_2].map((value) => graph.nameOf(tf.scalar(value))));
    const inputs = [handle, ...moments, zero, zero, this.rate, beta1, beta2, this.epsilon, gradient];
    return graph.add('ResourceApplyAdam', { T: FLOAT }, inputs, [computed]);
  }
}
