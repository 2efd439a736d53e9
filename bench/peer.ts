import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { installOnce } from '../runtime/install-once.ts';
import { createCondaEnvironment } from '../runtime/install-tools.ts';
import { packageFile } from '../runtime/package-files.ts';
import { findConda, runtimeFolder } from '../runtime/versions.ts';
import { type Measured, measure } from './measure.ts';

const PACKAGES = ['python=3.12', 'pytorch-cpu', 'numpy', 'scipy', 'pyarrow', 'dvc'];

/** The first two would keep OpenBLAS from the kernels that suit this CPU. The last keeps DVC off the network. */
const PEER_ENVIRONMENT = { OPENBLAS_CORETYPE: undefined, OPENBLAS_L2_SIZE: undefined, DVC_NO_ANALYTICS: '1' };

/** Runs a script of `peers/`, which prints JSON whose `seconds` is the time of its work alone. */
export async function peerScript<Extra = unknown>(
  script: string,
  args: (string | number)[],
  launcher: string[] = [],
): Promise<Measured & Extra> {
  const measured = await python([packageFile('bench', 'peers', script), ...args.map(String)], undefined, launcher);
  return { ...measured, ...JSON.parse(measured.stdout) };
}

export async function python(args: string[], cwd?: string, launcher: string[] = []): Promise<Measured> {
  return measure([...launcher, await ensurePython(), ...args], { cwd, env: PEER_ENVIRONMENT });
}

export async function peerVersions(): Promise<string> {
  return (await python([packageFile('bench', 'peers', 'versions.py')])).stdout;
}

/** LATENTFLOW_BENCH_PYTHON names an environment that has the packages already. */
async function ensurePython(): Promise<string> {
  if (process.env.LATENTFLOW_BENCH_PYTHON) return join(process.env.LATENTFLOW_BENCH_PYTHON, 'bin', 'python');
  const target = join(runtimeFolder(), 'bench-peers');
  if (!existsSync(target)) {
    const conda = findConda();
    if (!conda) throw new Error('The peers come from conda-forge. Put micromamba, mamba or conda on PATH.');
    await installOnce('Python with the peers', target, console.error, (folder) =>
      createCondaEnvironment(console.error, conda, join(folder, 'python'), PACKAGES),
    );
  }
  return join(target, 'python', 'bin', 'python');
}
