import { mkdir, mkdtemp, readdir, rename, rm } from 'node:fs/promises';
import { dirname, join } from 'node:path';

/**
 * Gives `write` an empty folder beside `target`, and moves what it put there into place once all of it is complete.
 * So a failure leaves no part of a file, and whatever was there before. Returns the paths that now hold the result.
 */
export async function replaceFiles(target: string, write: (draft: string) => Promise<unknown>): Promise<string[]> {
  const folder = dirname(target);
  await mkdir(folder, { recursive: true });
  const draft = await mkdtemp(join(folder, '.export-'));
  try {
    await write(draft);
    const names = await readdir(draft);
    for (const name of names) await rename(join(draft, name), join(folder, name));
    return names.map((name) => join(folder, name));
  } finally {
    await rm(draft, { recursive: true, force: true });
  }
}
