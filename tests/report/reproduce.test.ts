import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { test } from 'node:test';
import fc from 'fast-check';
import { parse } from 'yaml';
import { reproduceCommand } from '../../report/reproduce.ts';

/** What a real shell hands to `cd` and to `pipeline`. */
function wordsOf(command) {
  const script = `cd() { printf '%s\\0' "$@"; }; pipeline() { printf '%s\\0' "$@"; }; ${command}`;
  return execFileSync('bash', ['-c', script], { encoding: 'utf8' }).split('\0').slice(0, -1);
}

test('any text reaches the command as it was in the sweep', () => {
  const text = fc.string({ unit: fc.constantFrom(...`ab1 '"\\$\`()!*?;&|<>#~{}[],:=-é\n`) });
  const value = fc.oneof(
    text,
    fc.integer(),
    fc.boolean(),
    fc.array(text),
    fc.record({ before: text }, { noNullPrototype: true }),
  );
  const property = fc.property(text, value, (name, swept) => {
    const request = { folder: `/${name}`, file: `/${name}.yaml`, set: [`a.b=${name}`] };
    const plan = { request, steps: [], fileLists: [], specs: [] };
    const words = wordsOf(reproduceCommand(plan, { settings: { 'c.d': swept }, steps: {} }));
    assert.deepEqual(words.slice(0, -1), [request.folder, 'run', request.file, '--set', request.set[0], '--set']);
    assert.deepEqual(parse(words.at(-1).slice('c.d='.length)), swept);
  });
  fc.assert(property, { seed: 6, numRuns: 60 });
});

test('a path that was swept in a spec is given relative to the working folder', () => {
  const plan = {
    request: { folder: '/lab', file: '/lab/specs/sweep.yaml', set: [] },
    specs: [{ path: '/lab/specs/sweep.yaml' }],
    steps: [{ files: { files: 0 } }],
    fileLists: [[{ name: '../piv/B1.csv', path: '/lab/piv/B1.csv' }]],
  };
  const variant = { settings: { 'piv.files': '../piv/B*.csv' }, steps: { piv: 0 } };
  assert.equal(wordsOf(reproduceCommand(plan, variant)).at(-1), 'piv.files=piv/B*.csv');
});
