import type * as Core from '@tensorflow/tfjs-core';
import { type Attributes, FLOAT } from './binding.ts';

type RunOp = (op: string, attributes: Attributes, inputs: Core.TensorInfo[]) => Core.Tensor[];
type Inputs = Record<string, Core.Tensor>;

/** oneDNN fills its vectors with channels. With few of them the general kernel is faster, and explicit padding picks that. */
const FEW_CHANNELS = 4;

/** Puts TensorFlow's specialised operations under the plain API, where tfjs-node has general ones or none. */
export function registerFastKernels(tf: typeof Core, runOp: RunOp): void {
  const run = (op: string, inputs: Core.TensorInfo[], attributes: Attributes = {}): Core.Tensor =>
    runOp(op, { T: FLOAT, ...attributes }, inputs)[0];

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
  replace<Core.Conv2DBackpropInputAttrs>('Conv2DBackpropInput', ({ dy, filter }, { inputShape, strides, pad }) => {
    if (inputShape[3] > FEW_CHANNELS) return false;
    const { padInfo, strideHeight, strideWidth } = tf.backend_util.computeConv2DInfo(
      inputShape,
      filter.shape as typeof inputShape,
      strides,
      1,
      pad,
    );
    const paddings = [0, 0, padInfo.top, padInfo.bottom, padInfo.left, padInfo.right, 0, 0];
    const window = { strides: [1, strideHeight, strideWidth, 1], padding: 'EXPLICIT', explicit_paddings: paddings };
    return tf.tidy(() => run('Conv2DBackpropInput', [tf.tensor1d(inputShape, 'int32'), filter, dy], window));
  });
  // TensorFlow's own starts from whichever buffer is free, so its rounding would depend on timing.
  replace('AddN', (inputs) => {
    const terms = Object.values(inputs);
    return terms.length > 2 && tf.tidy(() => terms.reduce((sum, term) => sum.add(term)));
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
