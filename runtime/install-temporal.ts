import { existsSync } from 'node:fs';
import { mkdir, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { installOnce, type Say } from './install-once.ts';
import { findConda, runtimeFolder, TEMPORAL_CLI_VERSION } from './versions.ts';

const DOWNLOAD_HOST = 'https://temporal.download';
const PREFIX = 'cli';

/** Returns the path of the `temporal` executable, after installing it if need be. */
export async function ensureTemporal(say: Say): Promise<string> {
  const target = join(runtimeFolder(), `temporal-${TEMPORAL_CLI_VERSION}`);
  if (!existsSync(target)) await installOnce('Temporal', target, say, (folder) => install(folder, say));
  return executableIn(target);
}

const executableIn = (folder: string): string => join(folder, PREFIX, 'bin', 'temporal');

async function install(folder: string, say: Say): Promise<void> {
  const { createCondaEnvironment, runTool } = await import('./install-tools.ts');
  const conda = findConda();
  if (conda) {
    await createCondaEnvironment(say, conda, join(folder, PREFIX), [`temporalio-cli=${TEMPORAL_CLI_VERSION}`]);
  } else {
    const archive = join(folder, 'temporal.tar.gz');
    const bin = join(folder, PREFIX, 'bin');
    await download(archive, say);
    await mkdir(bin, { recursive: true });
    await runTool(say, 'Unpacking', ['tar', '-xzf', archive, '-C', bin, 'temporal']);
    await rm(archive);
  }
  await runTool(say, 'Checking that it starts', [executableIn(folder), '--version']);
}

/** The address is the one that Temporal's own install script asks. */
async function download(archive: string, say: Say): Promise<void> {
  const host = process.env.LATENTFLOW_TEMPORAL_MIRROR || DOWNLOAD_HOST;
  const address = `${host}/cli/archive/v${TEMPORAL_CLI_VERSION}?platform=linux&arch=amd64`;
  say(`  Downloading ${address}`);
  const response = await fetch(address);
  if (!response.ok) throw new Error(`${address} answered ${response.status} ${response.statusText}`);
  await writeFile(archive, new Uint8Array(await response.arrayBuffer()));
}
