import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { installOnce } from '../../runtime/install-once.ts';
import { createCondaEnvironment } from '../../runtime/install-tools.ts';
import { findConda, findProgram, runtimeFolder } from '../../runtime/versions.ts';

export const needsConda = { skip: !findConda() && 'it needs micromamba, mamba or conda on PATH' };

/** The `bin` folder of a conda-forge package such as `nodejs=22`, which is installed on first use. */
export async function condaPrograms(specification) {
  const target = join(runtimeFolder(), `test-${specification.replace('=', '-')}`);
  const install = (folder) => createCondaEnvironment(console.error, findConda(), join(folder, 'env'), [specification]);
  if (!existsSync(target)) await installOnce(specification, target, console.error, install);
  return join(target, 'env', 'bin');
}

export async function ensureChromium() {
  if (findProgram('chromium')) return;
  const asRoot = process.getuid() === 0 ? [] : ['sudo'];
  console.error("Installing Debian's chromium for the browser tests.");
  for (const words of [['update'], ['install', '--yes', '--no-install-recommends', 'chromium']]) {
    const [program, ...rest] = [...asRoot, 'apt-get', ...words];
    await execa(program, rest, { env: { DEBIAN_FRONTEND: 'noninteractive' }, stdin: 'inherit' });
  }
}
