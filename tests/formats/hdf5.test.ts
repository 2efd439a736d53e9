import assert from 'node:assert/strict';
import { join } from 'node:path';
import { test } from 'node:test';
import { surveyFolder } from '../../engine/init/survey.ts';
import { loadH5wasm } from '../../formats/h5wasm.ts';
import { temporaryFolder } from '../support/folders.ts';
import { ingestPiv, ingestPressure } from './ingest.ts';

/** Two snapshots of 4 × 3 packed as xarray packs them, and five samples of two taps, each with its own clock. */
async function wholeRun() {
  const folder = temporaryFolder();
  const path = join(folder, 'run.h5');
  const file = new (await loadH5wasm()).File(path, 'w');
  const add = (group, name, data, shape = [data.length]) => group.create_dataset({ name, data, shape });
  const [piv, scanner] = [file.create_group('piv'), file.create_group('scanner')];
  add(piv, 'x', Float64Array.of(0, 1, 2, 3));
  add(piv, 'y', Float64Array.of(0, 1, 2));
  add(piv, 'time', Float64Array.of(0, 1));
  for (const name of ['u', 'v']) {
    const packed = add(piv, name, new Int16Array(24).fill(6).fill(-9999, 1, 2), [2, 3, 4]);
    packed.create_attribute('_FillValue', Int16Array.of(-9999));
    packed.create_attribute('scale_factor', 0.25);
    packed.create_attribute('add_offset', 10);
  }
  add(scanner, 'cp', new Float64Array(10).fill(0.5), [5, 2]);
  add(scanner, 'time', Float64Array.of(0, 0.25, 0.5, 0.75, 1));
  file.close();
  return { folder, path };
}

test('packed values are scaled back, and the fill value is invalid', async () => {
  assert.deepEqual((await ingestPiv((await wholeRun()).path)).u.slice(0, 3), [11.5, Number.NaN, 11.5]);
});

test('one file may hold the snapshots and the pressure, each with its own clock', async () => {
  const { folder, path } = await wholeRun();
  const { samples, rateHz } = await ingestPressure(path);
  assert.deepEqual([samples, rateHz], [5, 4]);
  const { flows, tables } = await surveyFolder(folder);
  assert.deepEqual([flows[0].frames, tables[0].rows], [2, 5]);
});
