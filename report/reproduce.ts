import { stringify } from 'yaml';
import type { Request, Settings } from '../schemas/run.ts';

/** The shell command that runs one variant of a sweep on its own. */
export function reproduceCommand({ file, set }: Request, settings: Settings): string {
  const swept = Object.entries(settings).map(([address, value]) => `${address}=${asYaml(value)}`);
  const options = [...set, ...swept].flatMap((assignment) => ['--set', assignment]);
  return ['pipeline', 'run', file, ...options].map(shellWord).join(' ');
}

function asYaml(value: unknown): string {
  return stringify(value, { collectionStyle: 'flow', blockQuote: false, lineWidth: 0 }).trim();
}

/** Inside single quotes a POSIX shell gives no character a meaning. */
function shellWord(word: string): string {
  return /^[\w./=:+-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;
}
