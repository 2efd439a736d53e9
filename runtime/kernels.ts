import type * as Core from '@tensorflow/tfjs-core';
import type { Attributes } from './binding.ts';

type RunOp = (op: string, attributes: Attributes, inputs: Core.TensorInfo[]) => Core.Tensor[];
type Inputs = Record<string, Core.Tensor>;

interface Window {
  strides: number;
  pad: 'same' | 'valid' | number;
  inputShape: number[];
  filterShape: number[];
}

const FLOAT = { T: { type: 'float32' } } as const;

/** Puts TensorFlow's specialised operations under the plain API, where tfjs-node has general ones or none. */
export function registerFastKernels(tf: typeof Core, runOp: RunOp): void {
  const run = (op: string, inputs: Core.TensorInfo[], attributes: Attributes = {}): Core.Tensor =>
    runOp(op, { ...FLOAT, ...attributes }, inputs)[0];
  const withShape = (shape: number[], use: (shape: Core.Tensor) => Core.Tensor): Core.Tensor =>
    tf.tidy(() => use(tf.tensor1d(shape, 'int32')));

  /** `fast` returns nothing for the cases that it leaves to the stock kernel. */
  function replace<Settings>(
    kernelName: string,
    fast: (inputs: Inputs, settings: Settings) => Core.Tensor | false,
  ): void {
    const stock = tf.getKernel(kernelName, 'tensorflow');
    tf.unregisterKernel(kernelName, 'tensorflow');
    tf.registerKernel({
      ...stock,
      kernelFunc: (call) => fast(call.inputs as Inputs, call.attrs as Settings) || stock.kernelFunc(call),
    });
  }

  replace<Core.BatchMatMulAttrs>(
    'BatchMatMul',
    ({ a, b }, { transposeA, transposeB }) =>
      [a, b].every(({ rank, dtype }) => rank === 2 && dtype === 'float32') &&
      run('MatMul', [a, b], { transpose_a: transposeA, transpose_b: transposeB }),
  );
  replace(
    'Add',
    ({ a, b }) =>
      a.dtype === 'float32' && a.rank > 1 && b.rank === 1 && a.shape.at(-1) === b.size && run('BiasAdd', [a, b]),
  );
  replace<Core.SumAttrs>('Sum', ({ x }, { axis, keepDims }) => {
    const axes = tf.util.parseAxisParam(axis, x.shape);
    const allButLast = x.rank > 1 && axes.length === x.rank - 1 && !axes.includes(x.rank - 1);
    return x.dtype === 'float32' && allButLast && !keepDims && run('BiasAddGrad', [x]);
  });
  replace<Window>('Conv2D', ({ x, filter }, window) => run('Conv2D', [x, filter], windowAttributes(window)));
  replace<Window>('Conv2DBackpropInput', ({ dy, filter }, window) =>
    withShape(window.inputShape, (shape) => run('Conv2DBackpropInput', [shape, filter, dy], windowAttributes(window))),
  );
  replace<Window>('Conv2DBackpropFilter', ({ x, dy }, window) =>
    withShape(window.filterShape, (shape) => run('Conv2DBackpropFilter', [x, shape, dy], windowAttributes(window))),
  );

  const gradients: Record<string, (dy: Core.Tensor, y: Core.Tensor) => Core.Tensor> = {
    Relu: (dy, y) => run('ReluGrad', [dy, y]),
    Tanh: (dy, y) => run('TanhGrad', [y, dy]),
    Sigmoid: (dy, y) => run('SigmoidGrad', [y, dy]),
    Rsqrt: (dy, y) => run('RsqrtGrad', [y, dy]),
  };
  for (const [kernelName, gradient] of Object.entries(gradients)) {
    tf.unregisterGradient(kernelName);
    tf.registerGradient({
      kernelName,
      outputsToSave: [true],
      gradFunc: (dy, [y]) => ({ x: () => gradient(dy as Core.Tensor, y) }),
    });
  }
}

function windowAttributes({ strides, pad }: Window): Attributes {
  const padding: Attributes =
    typeof pad === 'number'
      ? { padding: 'EXPLICIT', explicit_paddings: [0, 0, pad, pad, pad, pad, 0, 0] }
      : { padding: pad.toUpperCase() };
  return { strides: [1, strides, strides, 1], ...padding };
}
