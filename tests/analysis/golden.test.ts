import assert from 'node:assert/strict';
import { test } from 'node:test';
import { openModes } from '../../artifacts/kinds/modes.ts';
import { readAllArrays } from '../../formats/arrays/read-all.ts';
import { needsReferenceData, referenceData } from '../support/folders.ts';
import { callStep } from '../support/steps.ts';
import { assertClose, dot } from './flows.ts';

async function decomposeJet(uses, settings) {
  const { artifact: flow } = await callStep('ingest-piv', { files: referenceData('golden', 'jet.npz') });
  const modes = await openModes((await callStep(uses, settings, { flow })).artifact);
  return { modes, golden: await readAllArrays(referenceData('golden', 'jet_modes.npz')) };
}

test("POD of a real jet gives all of NumPy's eigenvalues", needsReferenceData, async () => {
  const { modes, golden } = await decomposeJet('pod', {});
  assertClose(modes.eigenvalues, golden.pod_eigenvalues.values, 1e-5, 1e-7 * modes.eigenvalues[0]);
});

test("SPOD of a real jet gives all of PySPOD's eigenvalues and its mode", needsReferenceData, async () => {
  const { modes, golden } = await decomposeJet('spod', { blockSize: 64, overlap: 32 });
  assertClose(modes.frequency, golden.frequency.values, 1e-9);
  assertClose(modes.eigenvalues, golden.spod_eigenvalues.values, 1e-4);
  const [hz] = golden.mode_frequency.values;
  assert.ok(modes.peaks.some((peak) => peak.hz === hz));
  const { real, imaginary } = await modes.shape(hz, 0);
  const [a, b] = [real, imaginary].map(({ u, v }) => [...u, ...v]);
  const [c, d] = [golden.mode_real.values, golden.mode_imag.values];
  assertClose(Math.hypot(dot(a, c) + dot(b, d), dot(a, d) - dot(b, c)), 1, 1e-5);
});
