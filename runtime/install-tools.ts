import { execa } from 'execa';
import type { Say } from './install-once.ts';

const REMINDER_MS = 15_000;
const SHOWN_LINES = 12;

interface ToolOptions {
  cwd?: string;
  env?: Record<string, string>;
}

/** Runs one part of an installation and returns what it printed. A long one says that it is still at work. */
export async function runTool(
  say: Say,
  doing: string,
  [program, ...args]: string[],
  options: ToolOptions = {},
): Promise<string> {
  say(`  ${doing}`);
  const started = Date.now();
  const reminder = setInterval(() => say(`  ${doing} (${Math.round((Date.now() - started) / 1000)} s)`), REMINDER_MS);
  const result = await execa(program, args, { ...options, stdin: 'ignore', all: true, reject: false });
  clearInterval(reminder);
  if (!result.failed) return result.stdout;
  const ending = (result.all || result.shortMessage || '').split('\n').slice(-SHOWN_LINES).join('\n');
  throw new Error(`${doing} failed.\n${ending}`);
}

export async function createCondaEnvironment(
  say: Say,
  conda: string,
  prefix: string,
  packages: string[],
): Promise<void> {
  const options = ['--yes', '--prefix', prefix, '--override-channels', '--channel', 'conda-forge'];
  await runTool(say, `Fetching ${packages.join(', ')} from conda-forge`, [conda, 'create', ...options, ...packages]);
}
