import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import fc from 'fast-check';
import { decodeArrays, encodeArrays } from '../../artifacts/arrow-arrays.ts';
import { readRows, writeRows } from '../../artifacts/arrow-rows.ts';
import { hashFile } from '../../artifacts/hash.ts';
import { readTable, writeTable } from '../../artifacts/parquet.ts';
import { temporaryFolder } from '../support/folders.ts';
import { makeArtifact } from '../support/steps.ts';

test('named arrays keep their values and types', () => {
  const arrays = fc.record({ a: fc.float32Array(), b: fc.float64Array(), c: fc.int32Array(), d: fc.uint8Array() });
  const survives = (given) => assert.deepEqual(decodeArrays(encodeArrays(given)), { ...given });
  fc.assert(fc.property(arrays, survives), { seed: 1 });
});

test('any range of rows reads back, and the bytes do not depend on how the rows arrived', async () => {
  const folder = temporaryFolder();
  const shape = fc.record({
    width: fc.constantFrom(1, 7, 60_001, 300_000),
    rows: fc.integer({ min: 1, max: 12 }),
    cut: fc.nat(),
  });
  const survives = async ({ width, rows, cut }) => {
    const u = Float32Array.from({ length: rows * width }, (_, index) => index);
    const start = cut % rows;
    await writeRows(join(folder, 'whole'), { u: width }, [{ u }]);
    await writeRows(join(folder, 'parts'), { u: width }, [
      { u: u.slice(0, start * width) },
      { u: u.slice(start * width) },
    ]);
    assert.ok(readFileSync(join(folder, 'whole')).equals(readFileSync(join(folder, 'parts'))));
    assert.deepEqual((await readRows(join(folder, 'whole'), start, rows - start)).u, u.slice(start * width));
    await assert.rejects(readRows(join(folder, 'whole'), rows, 1), /has no row/);
  };
  await fc.assert(fc.asyncProperty(shape, survives), { seed: 2, numRuns: 15 });
});

test('the hash taken while rows are written is that of the file', async () => {
  const { folder, files } = await makeArtifact('files', async (output) => {
    await writeRows(join(output, 'rows'), { u: 100_000 }, [{ u: new Float32Array(500_000).fill(1) }]);
    return { meta: {} };
  });
  assert.deepEqual(files.rows, await hashFile(join(folder, 'rows')));
});

test('a table keeps numbers, text, flags and gaps', async () => {
  const path = join(temporaryFolder(), 'table.parquet');
  const rows = [
    { 'vae.latentDim': 16, name: 'é=1', flag: false, gap: undefined },
    { 'vae.latentDim': Number.NaN, name: '', flag: true, gap: 0 },
  ];
  await writeTable(path, rows);
  assert.deepEqual(await readTable(path), rows);
});
