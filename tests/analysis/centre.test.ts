import assert from 'node:assert/strict';
import { test } from 'node:test';
import { centre } from '../../analysis/modes/centre.ts';

test('centred values with gaps outlive the array that they came from, however it is aligned', () => {
  const memory = new Float32Array(32);
  for (let offset = 0; offset < 16; offset++) {
    const values = memory.subarray(offset, offset + 4);
    values.set([1, Number.NaN, 3, Number.NaN]);
    const { centred } = centre(values, 2, 2);
    const sumOfSquares = () => centred.square().sum().dataSync()[0];
    assert.equal(sumOfSquares(), 2);
    values.fill(9);
    assert.equal(sumOfSquares(), 2);
  }
});
