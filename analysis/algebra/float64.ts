import { type Attributes, DTYPE, type Handle, nativeAttributes } from '../../runtime/binding.ts';
import { backend } from '../../runtime/tensorflow.ts';

/** Row-major. Complex values alternate real and imaginary parts. */
export interface Operand {
  shape: number[];
  values: Float64Array;
}

/** Runs one of TensorFlow's operations in double precision, which TensorFlow.js has no type for. */
export function runInFloat64(
  op: string,
  attributes: Attributes,
  operands: Operand[],
  { outputs = 1, type = 'float64' }: { outputs?: number; type?: 'float64' | 'complex128' } = {},
): Float64Array[] {
  const { binding } = backend;
  const owned: number[] = [];
  const run = (name: string, given: Attributes, inputs: number[], count = 1): Handle[] => {
    const handles = binding.executeOp(name, nativeAttributes(given), inputs, count);
    owned.push(...handles.map(({ id }) => id));
    return handles;
  };
  try {
    // The binding copies only 32-bit arrays, so the bits cross it as integers.
    const inputs = operands.map(({ shape, values }) => {
      const words = new Int32Array(values.buffer, values.byteOffset, 2 * values.length);
      const id = binding.createTensor([...shape, type === 'float64' ? 2 : 4], DTYPE.int32, words);
      owned.push(id);
      return run('Bitcast', { T: { type: 'int32' }, type: { type } }, [id])[0].id;
    });
    return run(op, { ...attributes, T: { type } }, inputs, outputs).map(({ id }) => {
      const words = binding.tensorDataSync(run('Bitcast', { T: { type }, type: { type: 'int32' } }, [id])[0].id);
      return new Float64Array(words.buffer, words.byteOffset, words.length / 2);
    });
  } finally {
    for (const id of owned) binding.deleteTensor(id);
  }
}
