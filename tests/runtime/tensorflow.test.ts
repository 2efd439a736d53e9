import assert from 'node:assert/strict';
import { test } from 'node:test';
import { backend, runOp, tf } from '../../runtime/tensorflow.ts';
import { tensorFlowVersion } from '../../runtime/versions.ts';

test('TensorFlow.js runs on the native library whose version goes into cache keys', () => {
  assert.equal(backend.binding.TF_Version, tensorFlowVersion());
  assert.deepEqual(
    tf
      .grad((x) => x.square().sum())(tf.tensor([1, 2]))
      .arraySync(),
    [2, 4],
  );
});

test('operations that TensorFlow.js lacks can be run', () => {
  const [factor] = runOp('Cholesky', { T: { type: 'float32' } }, [tf.tensor([4, 2, 2, 10], [2, 2])]);
  assert.deepEqual([...factor.dataSync()], [2, 0, 1, 3]);
});
