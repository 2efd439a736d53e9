import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { test } from 'node:test';
import { needsReferenceData, referenceData } from '../support/folders.ts';
import { callStep } from '../support/steps.ts';

const entries = needsReferenceData.skip
  ? []
  : JSON.parse(readFileSync(referenceData('formats', 'expected.json'), 'utf8'));

test("files from labs' own software give their known results", needsReferenceData, async (suite) => {
  for (const { file, uses, with: settings, expect, refuse } of entries) {
    await suite.test(file, async () => {
      const step = callStep(uses, {
        ...settings,
        [uses === 'ingest-piv' ? 'files' : 'file']: referenceData('formats', file),
      });
      if (refuse) return assert.rejects(step, /image\.txt: it is a scalar image/);
      const { metrics } = await step;
      for (const [name, value] of Object.entries(expect)) {
        assert.ok(
          Math.abs(metrics[name] - value) <= 6e-6 * Math.abs(value),
          `${name} is ${metrics[name]}, not ${value}`,
        );
      }
    });
  }
});
