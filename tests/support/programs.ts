import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { installOnce } from '../../runtime/install-once.ts';
import { createCondaEnvironment } from '../../runtime/install-tools.ts';
import { findConda, runtimeFolder } from '../../runtime/versions.ts';

export const needsConda = { skip: !findConda() && 'it needs micromamba, mamba or conda on PATH' };

/** The `bin` folder of a conda-forge package such as `nodejs=22`, which is installed on first use. */
export async function condaPrograms(specification) {
  const target = join(runtimeFolder(), `test-${specification.replace('=', '-')}`);
  const install = (folder) => createCondaEnvironment(console.error, findConda(), join(folder, 'env'), [specification]);
  if (!existsSync(target)) await installOnce(specification, target, console.error, install);
  return join(target, 'env', 'bin');
}
