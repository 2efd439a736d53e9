import assert from 'node:assert/strict';
import { test } from 'node:test';
import { buildFindings } from '../../report/findings.ts';
import { headlines } from '../../report/headlines.ts';
import { pendingState } from '../../schemas/run.ts';
import { flowOf, seededNoise, storeFlow, storePressure } from '../analysis/flows.ts';

/** A run whose steps, named a, b and so on, made these. */
function runOf(...made) {
  const steps = made.map(({ uses, artifact }, index) => ({
    name: (index + 10).toString(36),
    uses,
    output: artifact?.kind ?? 'files',
    inputs: {},
    variants: [],
  }));
  const states = made.map(({ artifact, metrics = {} }) => ({
    ...pendingState(),
    status: 'ran',
    artifact: artifact?.id ?? 'id',
    metrics,
  }));
  const open = (id) => made.find(({ artifact }) => artifact?.id === id).artifact;
  return [{ plan: { steps, variants: [] }, states }, open];
}

test('headlines give each result beside what it is judged by, as far as that is known', () => {
  const [run] = runOf(
    { uses: 'evaluate', metrics: { error: 0.071234, validationError: 0.08, baselineError: 0.119, meanError: 1.0123 } },
    { uses: 'spod', metrics: { peakHz: 88, peakStrouhal: 0.176 } },
    { uses: 'spod', metrics: { peakHz: 1234.5 } },
    { uses: 'compare' },
  );
  assert.deepEqual(headlines(run), [
    'a: test error 0.0712 (linear baseline 0.119, mean field 1.01, validation 0.08)',
    'b: dominant frequency 88 Hz (Strouhal number 0.176)',
    'c: dominant frequency 1235 Hz',
  ]);
});

test("a run of users' own commands has no findings", async () => {
  assert.equal(await buildFindings(...runOf({ uses: 'command' })), '');
});

test('a result that cannot be read costs only its own figures', async () => {
  const pressure = await storePressure(Float64Array.of(0, 1, 2), (t) => [t, -t]);
  const broken = { ...(await storeFlow(flowOf({ frames: 2 }, () => [1, 2]))), folder: '/missing' };
  const findings = await buildFindings(...runOf({ artifact: broken }, { artifact: pressure }));
  assert.match(findings, /The player for a could not be drawn/);
  assert.match(findings, /\(a-snapshot\) could not be drawn/);
  assert.match(findings, /data-figure="b-cp"/);
});

test('findings stay small enough to mail, however many and noisy the fields', async () => {
  const noise = seededNoise(1);
  const artifact = await storeFlow(flowOf({ frames: 220, width: 100, height: 100 }, () => [noise(), noise()]));
  const large = await storeFlow(flowOf({ frames: 1, width: 400, height: 400 }, () => [noise(), noise()]));
  const [run, open] = runOf({ artifact }, ...Array(40).fill({ artifact: large }));
  const findings = await buildFindings(run, open);
  assert.ok(findings.length > 10e6 && findings.length < 14e6, `${findings.length} bytes`);
  assert.match(findings, /\d+ more would make this file too large/);
});
