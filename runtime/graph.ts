import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { DataType, Tensor } from '@tensorflow/tfjs-core';
import { ATTRIBUTE, type Attributes, type Binding, type DTYPE, nativeAttributes } from './binding.ts';
import { attributeTexts, type GraphNode, SAVED_MODEL_TAG, savedModelText, tensorText } from './graph-text.ts';
import { backend, tf } from './tensorflow.ts';

const LARGEST_INLINE_CONSTANT = 256;
/** TensorFlow would merge a chain of additions into AddN, whose order depends on timing. It skips those with this mark. */
const UNMERGED = { _grappler_ArithmeticOptimizer_AddOpsRewriteStage: 'b: true' };

/**
 * A TensorFlow graph, made by recording plain TensorFlow.js code. One call then runs all of it natively, which
 * spares small networks the binding's cost per operation and lets TensorFlow fuse operations and reuse buffers.
 * Values are named `node:output`. Nothing can be added after the first run.
 */
export class Graph {
  private readonly nodes: GraphNode[] = [];
  private readonly nameOfHandle = new Map<number, string>();
  private readonly inlineConstants = new Map<string, string>();
  /** Large constants are fed to every run, which shares their memory. */
  private readonly fedConstants = new Map<string, number>();
  private session?: number;

  add(op: string, attributes: Attributes, inputs: string[] = [], after: string[] = []): string {
    const waits = after.map((name) => `^${name.split(':')[0]}`);
    return `${this.addNode(op, attributeTexts(nativeAttributes(attributes)), [...inputs, ...waits])}:0`;
  }

  /** A value that each run is given. */
  placeholder(shape: number[], dtype: DataType = 'float32'): string {
    return this.add('Placeholder', { dtype: { type: dtype as keyof typeof DTYPE }, shape: { shape } });
  }

  /** Makes recorded code that uses `tensor` use the named value. Any other tensor from outside is a constant. */
  bind(tensor: Tensor, name: string): string {
    this.nameOfHandle.set(backend.getInputTensorIds([tensor])[0], name);
    return name;
  }

  nameOf(tensor: Tensor): string {
    return this.nameOfId(backend.getInputTensorIds([tensor])[0]);
  }

  /** Runs `work` once, adds its operations and frees its tensors. What it does must not depend on their values. */
  record<Result>(work: () => Result): Result {
    const executeOp: Binding['executeOp'] = (op, attributes, inputs, count) => {
      const outputs = binding.executeOp(op, attributes, inputs, count);
      const names = inputs.map((id) => this.nameOfId(id));
      const node = this.addNode(op, { ...attributeTexts(attributes), ...(op === 'Add' && UNMERGED) }, names);
      for (const [index, { id }] of outputs.entries()) this.nameOfHandle.set(id, `${node}:${index}`);
      return outputs;
    };
    backend.binding = Object.create(binding, { executeOp: { value: executeOp } });
    tf.engine().startScope();
    try {
      return work();
    } finally {
      tf.engine().endScope();
      backend.binding = binding;
    }
  }

  run(feeds: Record<string, Tensor>, fetches: string[]): Tensor[] {
    this.session ??= this.load();
    const ids = [...backend.getInputTensorIds(Object.values(feeds)), ...this.fedConstants.values()];
    const names = [...Object.keys(feeds), ...this.fedConstants.keys()];
    return binding
      .runSavedModel(this.session, ids, names.join(), fetches.join())
      .map((handle) => backend.createOutputTensor(handle));
  }

  dispose(): void {
    if (this.session !== undefined) binding.deleteSavedModel(this.session);
    for (const id of this.fedConstants.values()) binding.deleteTensor(id);
  }

  private addNode(op: string, attributes: Record<string, string>, inputs: string[]): string {
    const name = `${op}_${this.nodes.length}`;
    this.nodes.push({ name, op, inputs, attributes });
    return name;
  }

  private nameOfId(id: number): string {
    const name = this.nameOfHandle.get(id) ?? this.addConstant(id);
    this.nameOfHandle.set(id, name);
    return name;
  }

  private addConstant(id: number): string {
    const [{ id: ownId, shape, dtype }] = binding.executeOp('Identity', [], [id], 1);
    const typed = attributeTexts([{ name: 'dtype', type: ATTRIBUTE.type, value: dtype }]);
    if (tf.util.sizeFromShape(shape) > LARGEST_INLINE_CONSTANT) {
      const shaped = attributeTexts(nativeAttributes({ shape: { shape } }));
      const name = `${this.addNode('Placeholder', { ...typed, ...shaped }, [])}:0`;
      this.fedConstants.set(name, ownId);
      return name;
    }
    const value = tensorText(dtype, shape, binding.tensorDataSync(ownId));
    binding.deleteTensor(ownId);
    const name = this.inlineConstants.get(value) ?? `${this.addNode('Const', { ...typed, value }, [])}:0`;
    this.inlineConstants.set(value, name);
    return name;
  }

  /** The binding takes a graph only as a SavedModel on disk. */
  private load(): number {
    const folder = mkdtempSync(join(tmpdir(), 'latentflow-graph-'));
    try {
      writeFileSync(join(folder, 'saved_model.pbtxt'), savedModelText(this.nodes));
      return binding.loadSavedModel(folder, SAVED_MODEL_TAG);
    } finally {
      rmSync(folder, { recursive: true, force: true });
    }
  }
}

const { binding } = backend;
