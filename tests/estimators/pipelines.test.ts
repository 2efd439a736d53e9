import assert from 'node:assert/strict';
import { test } from 'node:test';
import { readAllArrays } from '../../formats/arrays/read-all.ts';
import { packageFile } from '../../runtime/package-files.ts';
import { project } from '../support/cli.ts';
import { needsReferenceData, referenceData } from '../support/folders.ts';

const shipped = (name) => packageFile('pipelines', name);

test('the sample pipeline recovers the true flow and its shedding frequency', async () => {
  const { exitCode, stderr, step } = await project().json('run', shipped('truth.yaml'));
  assert.equal(exitCode, 0, stderr);
  assert.ok(step.check.metrics.error < 0.1);
  assert.ok(step.score.metrics.error < step.score.metrics.baselineError);
  assert.ok(Math.abs(step.spectrum.metrics.peakHz - 88) <= 4);
});

test('the other shipped pipelines are valid', async () => {
  const [piv, cp] = ['piv.npz', 'cp_at_piv.npy'].map((name) => shipped(`sample/${name}`));
  const paperData = [`piv.files=${piv}`, `pressure.file=${cp}`, `fast.file=${cp}`].flatMap((set) => ['--set', set]);
  for (const words of [
    ['run', shipped('accurate.yaml')],
    ['sweep', shipped('ablation.yaml')],
    ['run', shipped('paper.yaml'), ...paperData],
  ]) {
    const { exitCode, stderr } = await project().pipeline(...words, '--dry-run');
    assert.equal(exitCode, 0, stderr);
  }
});

test('real jet PIV runs through every step with a row of its points as the sensors', needsReferenceData, async () => {
  const jet = referenceData('golden', 'jet.npz');
  const {
    values,
    shape: [frames, height, width],
  } = (await readAllArrays(jet)).u;
  const rowAt = (frame) => values.subarray((frame * height + height / 2) * width).slice(0, width);
  const lines = Array.from({ length: frames }, (_, frame) =>
    rowAt(frame)
      .filter((_, column) => column % 3 === 0)
      .join(),
  );
  const sensors = { with: { file: 'sensors.csv', rateHz: 2000, unit: 'none', taps: null, speedMs: null } };
  const steps = {
    piv: { with: { files: jet, rateHz: 2000, startS: 0 } },
    pressure: sensors,
    fast: structuredClone(sensors),
    wake: { with: { frames: null } },
    spectrum: { with: { blockSize: 64, overlap: 32 } },
    check: { uses: 'compare', inputs: { flow: 'wake', truth: 'piv' } },
  };
  const lab = project({ 'sensors.csv': lines.join('\n'), 'jet.yaml': { extends: shipped('latentflow.yaml'), steps } });
  const { exitCode, stderr, step } = await lab.json('run', 'jet.yaml');
  assert.equal(exitCode, 0, stderr);
  assert.equal(step.wake.metrics.frames, frames);
  assert.ok(step.score.metrics.error < step.score.metrics.meanError, JSON.stringify(step.score.metrics));
});
