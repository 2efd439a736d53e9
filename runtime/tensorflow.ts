import { createRequire } from 'node:module';
import { join } from 'node:path';
import type * as Core from '@tensorflow/tfjs-core';
import type {} from '@tensorflow/tfjs-core/dist/public/chained_ops/register_all_chained_ops.js';
import { type Attributes, type Binding, type Handle, nativeAttributes } from './binding.ts';
import { registerFastKernels } from './kernels.ts';
import { bindingIn, packageIn } from './tensorflow-layout.ts';
import { TFJS_PACKAGE } from './versions.ts';

/** The members of tfjs-node's NodeJSKernelBackend that move tensors to and from the binding. */
interface NodeBackend extends Core.KernelBackend {
  binding: Binding;
  getInputTensorIds(tensors: Core.TensorInfo[]): number[];
  createOutputTensor(handle: Handle): Core.Tensor;
}

const UNUSED_PACKAGES = ['layers', 'converter', 'data', 'backend-cpu', 'backend-webgl'];

/** TensorFlow.js on native TensorFlow. The process must have the environment that `ensureTensorFlow` returns. */
export const tf = load();
export const backend = tf.backend() as NodeBackend;
registerFastKernels(tf, runOp);

/** Runs any of TensorFlow's operations. It has no gradient unless it is called from a kernel that has one. */
export function runOp(op: string, attributes: Attributes, inputs: Core.TensorInfo[], outputs = 1): Core.Tensor[] {
  return backend.binding
    .executeOp(op, nativeAttributes(attributes), backend.getInputTensorIds(inputs), outputs)
    .map((handle) => backend.createOutputTensor(handle));
}

/** Does what the package's index does, less the parts that take most of its start-up time and that we never call. */
function load(): typeof Core {
  const folder = process.env.LATENTFLOW_TENSORFLOW;
  if (!folder) throw new Error('TensorFlow was loaded in a process that was not started for it.');
  const require = createRequire(join(packageIn(folder), 'dist', 'index.js'));
  const unused = [...UNUSED_PACKAGES.map((name) => `@tensorflow/tfjs-${name}`), './proto/api_pb'];
  for (const name of unused) require.cache[require.resolve(name)] = { exports: {}, loaded: true } as NodeJS.Module;
  // The package calls these two, which Node 23 removed.
  Object.assign(require('node:util'), { isArray: Array.isArray, isNullOrUndefined: (value: unknown) => value == null });
  const core = require('@tensorflow/tfjs') as typeof Core;
  require('./register_all_kernels');
  const { NodeJSKernelBackend } = require('./nodejs_kernel_backend');
  core.registerBackend('tensorflow', () => new NodeJSKernelBackend(require(bindingIn(folder)), TFJS_PACKAGE));
  return core;
}
