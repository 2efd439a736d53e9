import assert from 'node:assert/strict';
import { once } from 'node:events';
import { existsSync, mkdirSync, readdirSync, readFileSync, realpathSync, symlinkSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { basename, join } from 'node:path';
import { test } from 'node:test';
import { execa } from 'execa';
import { checkPlatform, installOnce } from '../../runtime/install-once.ts';
import { ensureTemporal } from '../../runtime/install-temporal.ts';
import { packageFile } from '../../runtime/package-files.ts';
import { findProgram } from '../../runtime/versions.ts';
import { temporaryFolder } from '../support/folders.ts';

const quiet = () => {};
const inProcess = (code, options) =>
  execa(process.execPath, ['--import', 'tsx', '--input-type=module', '--eval', code], {
    cwd: packageFile(),
    ...options,
  });

test('two installations at once do the work once', async () => {
  const target = join(temporaryFolder(), 'tool');
  const lines = [];
  let fills = 0;
  const fill = async (folder) => {
    await new Promise((resolve) => setTimeout(resolve, 100));
    writeFileSync(join(folder, 'file'), `${++fills}`);
  };
  await Promise.all([1, 2].map(() => installOnce('Tool', target, (line) => lines.push(line), fill)));
  assert.equal(readFileSync(join(target, 'file'), 'utf8'), '1');
  assert.equal(fills, 1);
  assert.match(lines.join(), /Waiting for another installation/);
});

test('a killed installation is never used, blocks nothing and is cleared away', async () => {
  const parent = temporaryFolder();
  const target = join(parent, 'tool');
  const killed = `
    import { installOnce } from './runtime/install-once.ts';
    await installOnce('Tool', ${JSON.stringify(target)}, () => {}, async () => process.kill(process.pid, 'SIGKILL'));`;
  await assert.rejects(inProcess(killed), { signal: 'SIGKILL' });
  assert.equal(readdirSync(parent).length, 1);
  assert.ok(!existsSync(target));
  await installOnce('Tool', target, quiet, async () => {});
  assert.deepEqual(readdirSync(parent).sort(), ['tool', basename(realpathSync(target))]);
});

test('a failed installation says why and leaves nothing', async () => {
  const parent = temporaryFolder();
  const failing = installOnce('Tool', join(parent, 'tool'), quiet, () => Promise.reject(new Error('no route')));
  await assert.rejects(failing, /Tool could not be installed in .*: no route\nCheck the network/);
  assert.deepEqual(readdirSync(parent), []);
});

test('other platforms are told what is needed', () => {
  assert.throws(() => checkPlatform('win32', 'x64'), /runs on Linux x64, and this is win32 x64.*WSL2/);
  assert.throws(() => checkPlatform('linux', 'arm64'), /runs on Linux x64, and this is linux arm64/);
});

test('without conda, Temporal is downloaded once', async (context) => {
  const served = temporaryFolder();
  writeFileSync(join(served, 'temporal'), '#!/bin/sh\necho served\n', { mode: 0o755 });
  await execa('tar', ['-czf', 'archive', 'temporal'], { cwd: served });
  const asked = [];
  const server = createServer(({ url }, response) => {
    asked.push(url);
    response.end(readFileSync(join(served, 'archive')));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const bin = join(temporaryFolder(), 'bin');
  mkdirSync(bin);
  for (const name of ['tar', 'gzip']) symlinkSync(findProgram(name), join(bin, name));
  const before = process.env;
  context.after(() => {
    process.env = before;
    server.close();
  });
  process.env = {
    PATH: bin,
    LATENTFLOW_RUNTIME: join(temporaryFolder(), 'with spaces'),
    LATENTFLOW_TEMPORAL_MIRROR: `http://127.0.0.1:${server.address().port}`,
  };
  await ensureTemporal(quiet);
  assert.equal((await execa(await ensureTemporal(quiet))).stdout, 'served');
  assert.deepEqual(asked, ['/cli/archive/v1.7.0?platform=linux&arch=amd64']);
});
