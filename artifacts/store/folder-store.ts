import { existsSync, mkdirSync, readdirSync, readFileSync, renameSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { copyFile, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import type { Content } from '../../schemas/artifacts/index.ts';
import { codeOf } from '../../schemas/errors.ts';
import { hashFile } from '../hash.ts';
import { RememberedHashes } from './remembered-hashes.ts';
import { removePath, scratchPath } from './scratch.ts';
import type { Entry, Store } from './store.ts';

const SMALL_BYTES = 1 << 20;

/** Small files are handled synchronously, which is several times faster than going through the thread pool. */
export class FolderStore implements Store {
  readonly localFolder: string;

  constructor(readonly location: string) {
    this.localFolder = location;
  }

  async get(key: string): Promise<Buffer | undefined> {
    return unlessMissing(() => readFileSync(this.path(key)));
  }

  async stat(key: string): Promise<Entry | undefined> {
    const stats = statSync(this.path(key), { throwIfNoEntry: false });
    return stats?.isFile() ? { key, bytes: stats.size, modifiedMs: stats.mtimeMs } : undefined;
  }

  put(key: string, content: Uint8Array | string): Promise<void> {
    return this.replace(key, (draft) =>
      content.length < SMALL_BYTES ? writeFileSync(draft, content) : writeFile(draft, content),
    );
  }

  putFile(key: string, path: string): Promise<void> {
    return this.replace(key, (draft) => copyFile(path, draft));
  }

  async create(key: string, content: string): Promise<boolean> {
    const path = this.prepared(key);
    try {
      writeFileSync(path, content, { flag: 'wx' });
      return true;
    } catch (error) {
      if (codeOf(error) === 'EEXIST') return false;
      // A full disk lets the file be made and then refuses its content.
      if ((error as NodeJS.ErrnoException).syscall === 'write') rmSync(path, { force: true });
      throw error;
    }
  }

  async remove(key: string): Promise<void> {
    rmSync(this.path(key), { force: true });
  }

  async removeFolder(folder: string): Promise<void> {
    removePath(this.path(folder));
  }

  async list(folder: string): Promise<string[]> {
    return unlessMissing(() => readdirSync(this.path(folder))) ?? [];
  }

  async walk(folder: string): Promise<Entry[]> {
    const found: Entry[][] = [];
    for (const name of await this.list(folder)) {
      const file = await this.stat(`${folder}/${name}`);
      found.push(file ? [file] : await this.walk(`${folder}/${name}`));
    }
    return found.flat();
  }

  async hash(key: string): Promise<string> {
    return (await hashFile(this.path(key))).sha256;
  }

  async seemsIntact(key: string, content: Content, writtenMs: number): Promise<boolean> {
    const file = await this.stat(key);
    if (file?.bytes !== content.bytes) return false;
    if (file.modifiedMs <= writtenMs) return true;
    // It was edited in place, or the store was copied.
    return (await RememberedHashes.in(this.localFolder).of(this.path(key))).sha256 === content.sha256;
  }

  async putArtifact(key: string, draft: string): Promise<void> {
    const path = this.prepared(key);
    // What is in the way is damaged, or has just been made by another step. Either way the draft can stand in for it.
    const displaced = scratchPath(this.localFolder);
    if (existsSync(path)) unlessMissing(() => renameSync(path, displaced));
    try {
      renameSync(draft, path);
    } catch (error) {
      if (codeOf(error) !== 'ENOTEMPTY' && codeOf(error) !== 'EEXIST') throw error;
    } finally {
      removePath(displaced);
    }
  }

  async fetch(): Promise<string> {
    return this.location;
  }

  private async replace(key: string, write: (draft: string) => void | Promise<void>): Promise<void> {
    const draft = scratchPath(this.localFolder);
    try {
      await write(draft);
      renameSync(draft, this.prepared(key));
    } catch (error) {
      rmSync(draft, { force: true });
      throw error;
    }
  }

  private prepared(key: string): string {
    mkdirSync(dirname(this.path(key)), { recursive: true });
    return this.path(key);
  }

  private path(key: string): string {
    return join(this.location, key);
  }
}

function unlessMissing<Value>(read: () => Value): Value | undefined {
  try {
    return read();
  } catch (error) {
    if (codeOf(error) === 'ENOENT' || codeOf(error) === 'ENOTDIR') return undefined;
    throw error;
  }
}
