import { mkdir, mkdtemp, readdir, rename, rm, stat } from 'node:fs/promises';
import { dirname, join } from 'node:path';

export interface WrittenFile {
  /** Relative to the folder that was written to. */
  name: string;
  bytes: number;
}

/**
 * Gives `write` an empty draft folder, and moves its files into `folder` once all of them are complete. So a failure
 * leaves no part of a file, and whatever was there before.
 */
export async function replaceFiles(folder: string, write: (draft: string) => Promise<void>): Promise<WrittenFile[]> {
  await mkdir(folder, { recursive: true });
  const draft = await mkdtemp(join(folder, '.export-'));
  try {
    await write(draft);
    const files = await filesIn(draft);
    for (const { name } of files) {
      await mkdir(dirname(join(folder, name)), { recursive: true });
      await rename(join(draft, name), join(folder, name));
    }
    return files;
  } finally {
    await rm(draft, { recursive: true, force: true, maxRetries: 3 });
  }
}

export async function filesIn(folder: string): Promise<WrittenFile[]> {
  const files: WrittenFile[] = [];
  for (const name of (await readdir(folder, { recursive: true })).sort()) {
    const entry = await stat(join(folder, name));
    if (entry.isFile()) files.push({ name, bytes: entry.size });
  }
  return files;
}
