import { accessSync, constants, existsSync, mkdirSync, mkdtempSync, readdirSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { codeOf, UsageError } from '../../schemas/errors.ts';
import { holderIsAlive, thisHolder } from './holder.ts';

const made = new Set<string>();
let count = 0;

/** A path that nothing else uses, on the store's own disk so that it can be renamed into place. */
export function scratchPath(localFolder: string): string {
  const own = join(localFolder, 'scratch', thisHolder());
  if (!made.has(own)) {
    assertWritable(localFolder);
    mkdirSync(own, { recursive: true });
    made.add(own);
    process.once('exit', () => removePath(own));
  }
  return join(own, String(count++));
}

/** An empty folder. Reading a read-only store takes one too, which then lies in the system's temporary folder. */
export function makeScratch(localFolder: string): string {
  if (isReadOnly(localFolder)) return mkdtempSync(join(tmpdir(), 'latentflow-'));
  const folder = scratchPath(localFolder);
  mkdirSync(folder);
  return folder;
}

export async function withScratch<Value>(
  localFolder: string,
  work: (folder: string) => Promise<Value>,
): Promise<Value> {
  const folder = makeScratch(localFolder);
  try {
    return await work(folder);
  } finally {
    removePath(folder);
  }
}

export function assertWritable(localFolder: string): void {
  if (!isReadOnly(localFolder)) return;
  throw new UsageError(
    `The store ${localFolder} is read-only here, so its results can only be looked at and exported. Copy it, or name another in LATENTFLOW_STORE.`,
  );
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

function isReadOnly(folder: string): boolean {
  try {
    accessSync(folder, constants.W_OK);
    return false;
  } catch (error) {
    return codeOf(error) !== 'ENOENT';
  }
}
