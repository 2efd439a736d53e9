import assert from 'node:assert/strict';
import { test } from 'node:test';
import { withDerived } from '../../analysis/derived/fields.ts';
import { pod } from '../../analysis/modes/pod.ts';
import { spod } from '../../analysis/modes/spod.ts';
import { planWelch } from '../../analysis/spectra/welch.ts';
import { assertClose, compactFlow, seededNoise } from './flows.ts';

const [NAMES, ENERGY, POINTS] = [['vorticity', 'q', 'swirl'], { u: 1, v: 2 }, 72];

/** The same derived flow twice: with a compact part, whose reads are counted, and as plain frames. */
async function derivedFlows(frames) {
  const random = seededNoise(6);
  const signal = (mode, t) => 1 + Math.sin(60 * t + mode) + 0.3 * random();
  const { plain, compact } = compactFlow({ frames, size: 5, masked: [3] }, signal);
  const [own, known] = [await withDerived(compact, NAMES), await withDerived(plain, NAMES)];
  const counted = { frames: 0 };
  const read = (start, count, wanted) => {
    counted.frames += count;
    return own.read(start, count, wanted);
  };
  return { own: { ...own, read }, known, counted };
}

const largest = (values) => Math.max(...values.map((value) => Math.abs(value) || 0));

for (const frames of [80, 2400]) {
  test(`POD of ${frames} compact frames gives derived fields their shapes in one pass`, async () => {
    const { own, known, counted } = await derivedFlows(frames);
    const [found, expected] = [
      await pod(own, { modes: 3, weights: ENERGY }),
      await pod(known, { modes: 3, weights: ENERGY }),
    ];
    assert.deepEqual(Object.keys(found.shapes), ['u', 'v', ...NAMES]);
    for (const [name, values] of Object.entries(expected.shapes)) {
      assertClose(found.shapes[name], values, 0, 1e-3 * largest(values));
    }
    assert.equal(counted.frames, frames + 1);
  });

  test(`SPOD of ${frames} compact frames gives derived fields their shapes in one pass`, async () => {
    const { own, known, counted } = await derivedFlows(frames);
    const welch = planWelch(frames, 100, 32, 16);
    const [found, expected] = [
      await (await spod(own, welch, ENERGY)).shapes([1, 3], 2),
      await (await spod(known, welch, ENERGY)).shapes([1, 3], 2),
    ];
    // A mode's phase is arbitrary, and drops out of its product with the conjugate of its u at one point.
    const phaseless = (shapes, name, mode) => {
      const at = (field, part, point) => shapes[field][(2 * mode + part) * POINTS + point];
      return Array.from({ length: POINTS }, (_, point) => [
        at(name, 0, point) * at('u', 0, 0) + at(name, 1, point) * at('u', 1, 0),
        at(name, 1, point) * at('u', 0, 0) - at(name, 0, point) * at('u', 1, 0),
      ]).flat();
    };
    for (const name of NAMES) {
      for (const mode of [0, 1, 2, 3]) {
        const values = phaseless(expected, name, mode);
        assert.ok(largest(values) > 0);
        assertClose(phaseless(found, name, mode), values, 0, 2e-3 * largest(values));
      }
    }
    assert.equal(counted.frames, frames + 1);
  });
}
