import { runInFloat64 } from './float64.ts';
import { type Matrix, operand } from './matrix.ts';

/** Square and row-major, with real and imaginary parts alternating. */
export interface HermitianMatrix {
  size: number;
  values: Float64Array;
}

/** Eigenvalues descending, and a row of `vectors` for each. Only the lower triangle is read, here and below. */
export function eigenSymmetric(a: Matrix): { values: Float64Array; vectors: Matrix } {
  const [values, columns] = runInFloat64('SelfAdjointEigV2', { compute_v: true }, [operand(a)], { outputs: 2 });
  return { values: values.reverse(), vectors: { ...a, values: reversedColumnsAsRows(columns, a.rows, 1) } };
}

/** Descending. Several times faster than with the vectors. */
export function eigenvaluesSymmetric(a: Matrix): Float64Array {
  return runInFloat64('SelfAdjointEigV2', { compute_v: false }, [operand(a)], { outputs: 2 })[0].reverse();
}

export function eigenvaluesHermitian(a: HermitianMatrix): Float64Array {
  const [values] = solveHermitian(a, false);
  return values.filter((_, index) => index % 2 === 0).reverse();
}

/** (vector, entry, real then imaginary), by descending eigenvalue. */
export function eigenvectorsHermitian(a: HermitianMatrix): Float64Array {
  return reversedColumnsAsRows(solveHermitian(a, true)[1], a.size, 2);
}

function solveHermitian({ size, values }: HermitianMatrix, withVectors: boolean): Float64Array[] {
  const operands = [{ shape: [size, size], values }];
  return runInFloat64('SelfAdjointEigV2', { compute_v: withVectors }, operands, { outputs: 2, type: 'complex128' });
}

function reversedColumnsAsRows(values: Float64Array, size: number, parts: number): Float64Array {
  const rows = new Float64Array(values.length);
  for (let row = 0, index = 0; row < size; row++) {
    for (let entry = 0; entry < size; entry++) {
      for (let part = 0; part < parts; part++) rows[index++] = values[((entry + 1) * size - 1 - row) * parts + part];
    }
  }
  return rows;
}
