import { existsSync, mkdirSync, readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { holderIsAlive, thisHolder } from './holder.ts';

const made = new Set<string>();
let count = 0;

/** A path that nothing else uses, on the store's own disk so that it can be renamed into place. */
export function scratchPath(localFolder: string): string {
  const own = join(localFolder, 'scratch', thisHolder());
  if (!made.has(own)) {
    mkdirSync(own, { recursive: true });
    made.add(own);
    process.once('exit', () => removePath(own));
  }
  return join(own, String(count++));
}

export async function withScratch<Value>(
  localFolder: string,
  work: (folder: string) => Promise<Value>,
): Promise<Value> {
  const folder = scratchPath(localFolder);
  mkdirSync(folder);
  try {
    return await work(folder);
  } finally {
    removePath(folder);
  }
}

/** Removes what killed processes of this machine left. */
export function removeDeadScratch(localFolder: string): void {
  const root = join(localFolder, 'scratch');
  for (const holder of existsSync(root) ? readdirSync(root) : []) {
    if (holderIsAlive(holder) === false) removePath(join(root, holder));
  }
}

/** It tries again because a process that was just killed may still be adding a file. */
export function removePath(path: string): void {
  rmSync(path, { recursive: true, force: true, maxRetries: 3 });
}
