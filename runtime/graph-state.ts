import type { Tensor } from '@tensorflow/tfjs-core';
import { FLOAT } from './binding.ts';
import type { Graph } from './graph.ts';
import { runOp, tf } from './tensorflow.ts';

export interface GraphVariable {
  shape: number[];
  /** For operations that change it in place. */
  handle: string;
  value: string;
}

/** Named variables that live inside a graph from one run to the next. */
export class GraphState {
  private readonly variables = new Map<string, GraphVariable & { given: string; written: string }>();

  constructor(private readonly graph: Graph) {}

  add(name: string, shape: number[]): GraphVariable {
    const { graph } = this;
    const handle = graph.add('VarHandleOp', { dtype: FLOAT, shape: { shape }, shared_name: name });
    const given = graph.placeholder(shape);
    const written = graph.add('Identity', { T: FLOAT }, [given], [this.assign({ handle }, given)]);
    const variable = { shape, handle, value: graph.add('ReadVariableOp', { dtype: FLOAT }, [handle]), given, written };
    this.variables.set(name, variable);
    return variable;
  }

  /** Adds a node that gives the variable this value, once the nodes in `after` have run. */
  assign({ handle }: Pick<GraphVariable, 'handle'>, value: string, after: string[] = []): string {
    return this.graph.add('AssignVariableOp', { dtype: FLOAT }, [handle, value], after);
  }

  /** The tensors share the variables' memory until those next change. */
  read(): Record<string, Tensor> {
    const entries = [...this.variables];
    const tensors = this.graph.run(
      {},
      entries.map(([, { value }]) => value),
    );
    return Object.fromEntries(entries.map(([name], index) => [name, tensors[index]]));
  }

  /** The variables that `values` leaves out become zero. */
  write(values: Record<string, Float32Array | undefined>): void {
    tf.tidy(() => {
      const feeds: Record<string, Tensor> = {};
      for (const [name, { given, shape }] of this.variables) {
        // The graph frees this on one of its own threads, where memory that JavaScript owns must not be freed.
        [feeds[given]] = runOp('DeepCopy', {}, [values[name] ? tf.tensor(values[name], shape) : tf.fill(shape, 0)]);
      }
      this.graph.run(
        feeds,
        [...this.variables.values()].map(({ written }) => written),
      );
    });
  }
}
