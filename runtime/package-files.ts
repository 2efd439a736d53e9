import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

// This module lies one folder below the package's root both as source and when built.
const root = fileURLToPath(new URL('..', import.meta.url));

/** A file that ships with the package, such as `packageFile('dist', 'guard.js')`. */
export function packageFile(...parts: string[]): string {
  return join(root, ...parts);
}
