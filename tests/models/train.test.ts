import assert from 'node:assert/strict';
import { test } from 'node:test';
import { batchNorm, dense, dropout, gelu, layerNorm } from '../../models/network/layers.ts';
import { Noise, shuffled } from '../../models/network/random.ts';
import { takeRows, train } from '../../models/network/train.ts';
import { Weights } from '../../models/network/weights.ts';
import { tf } from '../../runtime/tensorflow.ts';
import { InputError } from '../../schemas/errors.ts';

const EXAMPLES = 50;
const x = new Noise(7, 0).normal([EXAMPLES, 3]);
const y = x
  .slice([0, 0], [-1, 1])
  .sin()
  .add(x.slice([0, 1], [-1, 1]));
const [inputs, targets] = [x.dataSync(), y.dataSync()];

const unwatched = {
  signal: new AbortController().signal,
  progress() {},
  checkpoint: { load: async () => undefined, save: async () => {}, due: () => false },
};

function regression(settings = {}) {
  const weights = new Weights(settings.seed ?? 0);
  const [first, last] = [dense(weights, 'first', 3, 16), dense(weights, 'last', 16, 1)];
  const [byBatch, byLayer] = [batchNorm(weights, 'batch', 16), layerNorm(weights, 'layer', 16)];
  const network = (input, noise) => last(byLayer(dropout(gelu(byBatch(first(input), noise)), 0.1, noise)));
  return {
    weights,
    examples: EXAMPLES,
    batch: (rows) => [takeRows(inputs, [3], rows), takeRows(targets, [1], rows)],
    loss: ([input, target], noise) => network(input, noise).sub(target).square().mean(),
    validate: () => network(x).sub(y).square().mean().arraySync(),
    ...{ epochs: 6, batchSize: 16, learningRate: 0.02, schedule: 'cosine', seed: 0, ...settings },
  };
}

async function trained(settings, supervisor = unwatched) {
  const training = regression(settings);
  const result = await train(training, supervisor);
  return { ...result, weights: training.weights.values() };
}

test('a network learns, and leaves no tensors behind', async () => {
  const before = tf.memory().numTensors;
  const training = regression({ epochs: 60 });
  const { best } = await train(training, unwatched);
  training.weights.dispose();
  assert.ok(best.validation < 0.1 * tf.tidy(() => y.square().mean().arraySync()), `${best.validation}`);
  assert.equal(tf.memory().numTensors, before);
});

test('the same seed gives the same weights, seed 0 included, and another seed does not', async () => {
  const first = await trained({});
  assert.deepEqual(await trained({}), first);
  assert.notDeepEqual((await trained({ seed: 1 })).weights, first.weights);
});

test('the best epoch is kept and not the last', async () => {
  const errors = [3, 1, 2, 1];
  const seen = [];
  const training = regression({ epochs: errors.length });
  const validate = () => errors[seen.push(training.weights.values()) - 1];
  const { best } = await train({ ...training, validate }, unwatched);
  assert.equal(best.epoch, 2);
  assert.deepEqual(training.weights.values(), seen[1]);
  assert.notDeepEqual(seen[1], seen[3]);
});

for (const { stopAt, ...settings } of [{ stopAt: 0 }, { stopAt: 6 }, { stopAt: 12 }, { stopAt: 23, muonDecay: 0.1 }]) {
  test(`training that is stopped before step ${stopAt} resumes to the same bytes`, async () => {
    const stop = new AbortController();
    let [steps, saved] = [0, undefined];
    const checkpoint = {
      load: async () => saved,
      save: async (bytes) => {
        saved = Uint8Array.from(bytes);
      },
      due() {
        if (steps++ === stopAt) stop.abort();
        return stop.signal.aborted;
      },
    };
    await assert.rejects(trained(settings, { ...unwatched, signal: stop.signal, checkpoint }), { name: 'AbortError' });
    const resumed = await trained(settings, { ...unwatched, checkpoint: { ...checkpoint, due: () => false } });
    assert.deepEqual(resumed, { ...(await trained(settings)), resumedFromEpoch: Math.floor(stopAt / 4) });
  });
}

test('steps follow Adam with weight decay in the gradient, and the ramp runs from 0 to 1', async () => {
  const weights = new Weights(0);
  const weight = weights.filled('weight', [1], 2);
  const [epochs, learningRate, weightDecay] = [5, 0.1, 0.3];
  const loss = (_batch, _noise, ramp) => weight.square().sum().mul(ramp);
  const validate = () => weight.dataSync()[0];
  const settings = { examples: 1, batchSize: 1, batch: () => [], schedule: 'constant', seed: 0 };
  const { curve } = await train({ ...settings, weights, loss, validate, epochs, learningRate, weightDecay }, unwatched);
  let [expected, first, second] = [2, 0, 0];
  for (const { epoch, validation } of curve) {
    const gradient = (2 * expected * (epoch - 1)) / (epochs - 1) + weightDecay * expected;
    first = 0.9 * first + 0.1 * gradient;
    second = 0.999 * second + 0.001 * gradient ** 2;
    expected -= (learningRate * first) / (1 - 0.9 ** epoch) / (Math.sqrt(second / (1 - 0.999 ** epoch)) + 1e-8);
    assert.ok(Math.abs(validation - expected) < 1e-5, `${validation} is not ${expected}`);
  }
});

test('a loss that turns NaN is bad input, and the message gives the fix', async () => {
  await assert.rejects(trained({ learningRate: 1e30 }), (error) => {
    assert.ok(error instanceof InputError);
    assert.match(error.message, /turned (NaN|Infinity) in epoch 1.*Lower learningRate/);
    return true;
  });
});

test('each epoch visits every example once, in its own order', () => {
  const [first, second] = [0, 1].map((epoch) => shuffled(EXAMPLES, 0, epoch));
  assert.deepEqual([...first.toSorted()], [...Array(EXAMPLES).keys()]);
  assert.notDeepEqual(first, second);
});

test('dropout keeps the mean, and draws a new mask for each layer and step', () => {
  const ones = tf.ones([4000]);
  const noise = new Noise(0, 0);
  const masks = [noise, noise, new Noise(0, 1)].map((source) => dropout(ones, 0.2, source));
  assert.ok(Math.abs(masks[0].mean().arraySync() - 1) < 0.03);
  assert.equal(new Set(masks.map((mask) => mask.dataSync().join())).size, 3);
});

test("GELU's own gradient equals that of its formula", () => {
  const formula = (input) => input.mul(input.div(Math.SQRT2).erf().add(1)).div(2);
  assert.ok(gelu(x).sub(formula(x)).abs().max().arraySync() < 1e-6);
  assert.ok(tf.grad(gelu)(x).sub(tf.grad(formula)(x)).abs().max().arraySync() < 1e-6);
});
