import assert from 'node:assert/strict';
import { test } from 'node:test';
import { momentsOf, sum } from '../../analysis/statistics.ts';
import { openDataset } from '../../artifacts/kinds/dataset.ts';
import { openFlow } from '../../artifacts/kinds/flow.ts';
import { measuredExamples } from '../../models/data/examples.ts';
import { assertClose, storeFlow } from '../analysis/flows.ts';
import { callStep } from '../support/steps.ts';
import {
  changedFlow,
  changedRecord,
  duringPiv,
  fast,
  linearOn,
  made,
  piv,
  range,
  refusal,
  scored,
  someSnapshots,
  truth,
} from './rig.ts';

/** The same flow in a wind `ratio` times as fast: it is larger by that, and passes sooner. */
async function inWind(artifact, ratio) {
  const flow = await openFlow(artifact);
  const { u, v } = await flow.read(0, flow.t.length);
  const faster = (values) => values.map((value) => ratio * value);
  return storeFlow({ grid: flow.grid, t: flow.t.map((time) => time / ratio), u: faster(u), v: faster(v) });
}
const recordAt = (record, ratio, changes) =>
  changedRecord(record, { speedMs: 10 * ratio, rateHz: 512 * ratio, ...changes });

/** The sample cut into three runs of 200 snapshots, each with its own part of the pressure and its own speed. */
async function campaign(ratios) {
  const inputs = {};
  for (const [run, ratio] of ratios.entries()) {
    const first = Math.floor((run * 200 * 512) / 15);
    const value = (_, row, tap, at) => at(first + row, tap);
    inputs[`flow@run${run + 1}`] = await inWind(await someSnapshots(piv, range(200 * run, 200 * run + 200)), ratio);
    inputs[`pressure@run${run + 1}`] = await recordAt(duringPiv, ratio, {
      samples: 7000,
      value,
      startS: first / 512 / ratio,
    });
  }
  return inputs;
}

const whole = await linearOn({ flow: piv, pressure: await recordAt(duringPiv, 1) });
const wholeError = (await scored(whole.estimator, await recordAt(fast, 1))).error;
const runs = await campaign([0.8, 1, 1.2]);
const gathered = await linearOn(runs);

test('recordings at three speeds train one estimator, as well as the whole does', async () => {
  for (const ratio of [0.9, 1.2]) {
    const { error, coverage } = await scored(
      gathered.estimator,
      await recordAt(fast, ratio),
      await inWind(truth, ratio),
    );
    assertClose(error, wholeError, 0.1);
    assertClose(coverage, 0.9, 0.05);
  }
});

test('every recording gives validation and test frames, and is scored', async () => {
  const { recordings } = gathered.data.meta;
  assert.deepEqual(
    recordings.map(({ frames }) => frames),
    Array(3).fill({ train: 170, validation: 10, test: 20 }),
  );
  const { metrics } = await callStep('evaluate', {}, gathered);
  const each = recordings.map(({ name }) => metrics[`error@${name}`]);
  assert.ok(Math.min(...each) < metrics.error && metrics.error < Math.max(...each) && Math.max(...each) < 0.3);
  assertClose(metrics.meanError, 1.03, 0.06);
});

test('a window that runs past the start of its recording holds that start, and reads no other recording', async () => {
  const data = await openDataset(gathered.data);
  const first = data.splits.train.find(({ recording }) => recording === 1);
  const window = measuredExamples(data, [first]).windows({ before: 200, after: 0, stride: 1 });
  assertClose(window.subarray(0, 30), data.recordings[1].record.cp.subarray(0, 30), 0, 1e-5);
});

test('holdOut makes whole recordings the test frames', async () => {
  const held = await linearOn(runs, { holdOut: ['run2'] });
  assert.deepEqual(
    held.data.meta.recordings.map(({ frames }) => frames.test),
    [0, 200, 0],
  );
  const { artifact, metrics } = await callStep('evaluate', {}, held);
  assert.deepEqual([artifact.meta.frames, metrics['error@run1']], [200, undefined]);
  assertClose(metrics['error@run2'], metrics.error, 1e-5);
  await assert.rejects(linearOn(runs, { holdOut: 'run9' }), refusal(/names run9.*run1, run2, run3/));
});

test('recordings that cannot be one dataset are refused by name', async () => {
  const moved = await changedFlow(runs['flow@run2'], (vector) => vector, { x: piv.meta.grid.x.map((x) => x + 0.01) });
  await assert.rejects(linearOn({ ...runs, 'flow@run2': moved }), refusal(/grids differ: run1.*run2/));
  const speedless = await changedRecord(runs['pressure@run3'], { speedMs: undefined });
  await assert.rejects(linearOn({ ...runs, 'pressure@run3': speedless }), refusal(/^run3: .*`speedMs`/));
  const early = await changedRecord(runs['pressure@run3'], { startS: 0 });
  await assert.rejects(linearOn({ ...runs, 'pressure@run3': early }), refusal(/^run3: The pressure record/));
});

test('a record at another speed gives its own velocities, and one far from training stops unless told to go on', async () => {
  const instant = await made('train-p2z', { model: 'linear', history: 0 }, whole);
  for (const estimator of [whole.estimator, instant]) {
    const same = await scored(estimator, await recordAt(fast, 1));
    assertClose((await scored(estimator, await recordAt(fast, 1.2), await inWind(truth, 1.2))).error, same.error, 1e-3);
  }
  const inputs = { estimator: instant, pressure: await recordAt(fast, 2) };
  await assert.rejects(callStep('infer', {}, inputs), refusal(/20 m\/s.*trained at 10 m\/s.*`checks: warn`/));
  assert.equal((await callStep('infer', { checks: 'warn' }, inputs)).metrics.outOfRangeFrames, 2048);
  await assert.rejects(scored(gathered.estimator, fast), refusal(/8 to 12 m\/s.*Set its `speedMs`/));
});

test('snapshots that were trained on are recognised in another file, though rounded, and never scored', async () => {
  const copy = await changedFlow(await someSnapshots(piv, range(0, 300)), (vector) =>
    vector.map((value) => +value.toPrecision(3)),
  );
  const again = await made('normalize', {}, { flow: copy, pressure: duringPiv });
  await assert.rejects(
    callStep('evaluate', {}, { ...whole, data: again }),
    refusal(/already seen 30 of the 30 test frames/),
  );
  const flow = await made('infer', {}, { estimator: whole.estimator, pressure: duringPiv });
  const { metrics, warnings } = await callStep('compare', {}, { flow, truth: piv });
  // Every fifteenth snapshot falls on a sample, and the last 60 of the 600 are the test frames.
  assert.equal(metrics.frames, 4);
  assert.match(warnings.join(), /36 of the 40 true frames helped to make the estimate/);
  await assert.rejects(callStep('compare', {}, { flow, truth: copy }), refusal(/20 of the 20 true frames/));
});

test('what the estimate misses makes its variance up to that of the flow', async () => {
  const estimator = await made('train-p2z', { model: 'linear', history: 0, taps: [4, 5] }, whole);
  const artifact = await made('infer', {}, { estimator, pressure: await recordAt(fast, 1.2) });
  const { missedMoments, read } = await openFlow(artifact);
  const varianceOf = (values) => sum(momentsOf(values, 1920).deviation.map((deviation) => deviation ** 2));
  const resolved = varianceOf((await read(0, 2048)).v);
  const measured = 1.2 ** 2 * varianceOf((await (await openFlow(piv)).read(0, 600)).v);
  assert.ok(resolved < 0.7 * measured && artifact.meta.resolvedShare < 0.7);
  assertClose(resolved + sum(missedMoments.vv), measured, 0.15);
});

test('what a noisy estimate misses is still a stress that a flow could have', async () => {
  // From the validation frames on the pressure is louder, and so the estimate has motion that the flow has not.
  const pressure = await changedRecord(duringPiv, {
    value: (own, row, channel, at) => (row < 0.84 * duringPiv.meta.samples ? own : own + 0.2 * at(row - 999, channel)),
  });
  const data = await made('normalize', { clean: false, clocks: 'stated' }, { flow: piv, pressure });
  const latent = await made('train-pod', { modes: 32 }, { data });
  const estimator = await made('train-p2z', { model: 'linear' }, { data, latent });
  const { uu, vv, uv } = (await openFlow(await made('infer', { frames: 8 }, { estimator, pressure: fast })))
    .missedMoments;
  assert.ok(sum(uu) > 0 && sum(vv) > 0);
  for (const [point, shear] of uv.entries()) {
    assert.ok(uu[point] >= 0 && shear ** 2 <= 1.001 * uu[point] * vv[point], `point ${point}`);
  }
});
