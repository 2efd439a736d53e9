import type * as Core from '@tensorflow/tfjs-core';
import type { Attributes } from './binding.ts';

type RunOp = (op: string, attributes: Attributes, inputs: Core.TensorInfo[]) => Core.Tensor[];
type Inputs = Record<string, Core.Tensor>;

const FLOAT = { T: { type: 'float32' } } as const;

/** Puts TensorFlow's specialised operations under the plain API, where tfjs-node has general ones or none. */
export function registerFastKernels(tf: typeof Core, runOp: RunOp): void {
  const run = (op: string, inputs: Core.TensorInfo[], attributes: Attributes = {}): Core.Tensor =>
    runOp(op, { ...FLOAT, ...attributes }, inputs)[0];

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
    if (x.dtype !== 'float32' || !allButLast || keepDims || x.size === 0) return false;
    // As a matrix, it is not merged into a convolution's gradient, where oneDNN sums it slowly.
    return tf.tidy(() => run('BiasAddGrad', [x.reshape([-1, x.shape[x.rank - 1]])]));
  });

  const gradients: Record<string, (dy: Core.Tensor, y: Core.Tensor) => Core.Tensor> = {
    // ReluGrad itself is not vectorised.
    Relu: (dy, y) => run('LeakyReluGrad', [dy, y], { alpha: { float: 0 } }),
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
