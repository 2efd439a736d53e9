import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { test } from 'node:test';
import { packageFile } from '../../runtime/package-files.ts';
import { referencePage } from '../../scripts/reference.ts';
import { project } from '../support/cli.ts';

const COMMANDS =
  'run sweep resume runs status logs cancel diff lineage export report gc verify worker init validate steps doctor';

test('every command has help with an example', async () => {
  for (const command of COMMANDS.split(' ')) {
    const { exitCode, stdout } = await project().pipeline(command, '--help');
    assert.match(stdout, new RegExp(`Examples:\\n  pipeline ${command}`));
    assert.equal(exitCode, 0);
  }
});

test('bad usage exits with 2, and with --json still prints one document', async () => {
  const { exitCode, error } = await project().json('run', 'spec.yaml', '--dry-rum');
  assert.deepEqual([exitCode, /Did you mean --dry-run/.test(error)], [2, true]);
  assert.match((await project().json('status')).error, /There are no runs/);
});

test('doctor finds the store, TensorFlow and Temporal in order', async () => {
  const { checks, exitCode } = await project().json('doctor');
  assert.deepEqual(
    checks.filter(({ ok }) => ok).map(({ name }) => name),
    ['LatentFlow', 'Store', 'TensorFlow', 'Temporal'],
  );
  assert.equal(exitCode, 0);
});

test('the reference page matches the schemas (`npm run docs` writes it)', () => {
  assert.equal(readFileSync(packageFile('docs', 'steps.md'), 'utf8'), referencePage());
});
