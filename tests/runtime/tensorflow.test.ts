import assert from 'node:assert/strict';
import { test } from 'node:test';
import { Graph } from '../../runtime/graph.ts';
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

test('the faster gradients equal their formulas', () => {
  const x = tf.tensor([0.5, 2, 3]);
  const cases = [
    [(input) => input.sub(1).relu(), tf.tensor([0, 1, 1])],
    [tf.tanh, x.cosh().pow(-2)],
    [tf.sigmoid, x.sigmoid().mul(x.neg().sigmoid())],
    [tf.rsqrt, x.pow(-1.5).div(-2)],
  ];
  for (const [operation, slope] of cases) {
    assert.ok(tf.grad(operation)(x, x).sub(slope.mul(x)).abs().max().arraySync() < 1e-6);
  }
});

test('a recorded graph gives for new inputs what the code gives, with constants small and large', () => {
  const large = tf.range(0, 600).reshape([2, 300]);
  const work = (input) => tf.addN([1, 2, 3].map((factor) => input.matMul(large).mul(factor))).sum(1);
  const graph = new Graph();
  const [sample, other] = [tf.tensor([[1, 2]]), tf.tensor([[-3, 5]])];
  const input = graph.bind(sample, graph.placeholder(sample.shape));
  const output = graph.record(() => graph.nameOf(work(sample)));
  const expected = work(other).arraySync();
  large.dispose();
  assert.deepEqual(graph.run({ [input]: other }, [output])[0].arraySync(), expected);
  graph.dispose();
});
