import { execa } from 'execa';
import { findProgram } from '../runtime/versions.ts';

export async function ensureChromium(): Promise<void> {
  if (findProgram('chromium')) return;
  const asRoot = process.getuid?.() === 0 ? [] : ['sudo'];
  console.error("Installing Debian's chromium for the browser tests.");
  for (const words of [['update'], ['install', '--yes', '--no-install-recommends', 'chromium']]) {
    const [program, ...rest] = [...asRoot, 'apt-get', ...words];
    await execa(program, rest, { env: { DEBIAN_FRONTEND: 'noninteractive' }, stdin: 'inherit' });
  }
}
