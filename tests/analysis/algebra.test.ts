import assert from 'node:assert/strict';
import { test } from 'node:test';
import { eigenSymmetric, eigenvaluesHermitian, eigenvectorsHermitian } from '../../analysis/algebra/eigen.ts';
import { leadingEigenpairs } from '../../analysis/algebra/leading-eigenpairs.ts';
import { matrix, multiply, solvePositive } from '../../analysis/algebra/matrix.ts';
import { tf } from '../../runtime/tensorflow.ts';
import { assertClose, dot, seededNoise } from './flows.ts';

function randomMatrix(rows, columns) {
  return matrix(rows, columns, Float64Array.from({ length: rows * columns }, seededNoise(rows + columns)));
}

const squared = (a) => multiply(a, a, { transposeB: true });

test('products keep double precision', () => {
  const { values } = multiply(matrix(1, 2, [1, 1e-12]), matrix(2, 1, [1, 1]));
  assert.equal(values[0], 1 + 1e-12);
});

test('a ridge solve inverts the shifted matrix', () => {
  const [a, x] = [squared(randomMatrix(9, 4)), randomMatrix(9, 3)];
  const b = multiply(a, x).values.map((value, index) => value + 0.5 * x.values[index]);
  assertClose(solvePositive(a, matrix(9, 3, b), 0.5).values, x.values, 1e-10);
});

test('an indefinite matrix has no positive solve', () => {
  assert.equal(solvePositive(matrix(2, 2, [1, 2, 2, 1]), matrix(2, 1, [1, 1])), undefined);
});

test('symmetric eigenvectors are rows, largest first', () => {
  const a = squared(randomMatrix(7, 10));
  const { values, vectors } = eigenSymmetric(a);
  assert.deepEqual(values, values.toSorted().reverse());
  const scaled = vectors.values.map((value, index) => value * values[Math.floor(index / 7)]);
  assertClose(multiply(vectors, a).values, scaled, 0, 1e-12);
});

test('a Hermitian matrix gives its own eigenvector and not the conjugate', () => {
  const a = { size: 2, values: Float64Array.of(2, 0, 0, -1, 0, 1, 2, 0) };
  assertClose(eigenvaluesHermitian(a), [3, 1], 1e-12);
  const [re0, im0, re1, im1] = eigenvectorsHermitian(a);
  assertClose([re1, im1], [-im0, re0], 0, 1e-12);
});

for (const [spectrum, rank] of [
  ['flat', 900],
  ['of low rank', 5],
]) {
  test(`leading eigenpairs equal the dense solver's when the spectrum is ${spectrum}`, () => {
    const a = squared(randomMatrix(400, rank));
    const tensor = tf.tensor2d(new Float32Array(a.values), [400, 400]);
    const before = tf.memory().numTensors;
    const { values, vectors } = leadingEigenpairs({ size: 400, apply: (rows) => tf.matMul(rows, tensor) }, 8, 1e-4);
    const dense = eigenSymmetric(a);
    assertClose(values, dense.values.subarray(0, 8), 1e-5, 1e-6 * values[0]);
    assertClose(Math.abs(dot(vectors.subarray(0, 400), dense.vectors.values)), 1, 1e-4);
    assert.equal(tf.memory().numTensors, before);
  });
}
