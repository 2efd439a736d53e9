import { existsSync } from 'node:fs';
import { join } from 'node:path';
import pMap from 'p-map';
import { InputError } from '../../schemas/errors.ts';
import type { SourceFile } from '../../schemas/run.ts';
import { FEW_AT_ONCE } from './records.ts';
import { RememberedHashes } from './remembered-hashes.ts';
import type { Store } from './store.ts';

const sourceKey = ({ sha256 }: SourceFile): string => `sources/${sha256}`;

/** Copies users' files into the store, for workers that cannot see them. */
export async function shareSources(store: Store, files: SourceFile[]): Promise<void> {
  const share = async (file: SourceFile): Promise<void> => {
    if ((await store.stat(sourceKey(file)))?.bytes === file.bytes) return;
    await store.putFile(sourceKey(file), file.path);
    await assertUnchanged(store, [file]).catch(async (error: unknown) => {
      await store.remove(sourceKey(file));
      throw error;
    });
  };
  await pMap(new Map(files.map((file) => [file.sha256, file])).values(), share, FEW_AT_ONCE);
}

/** Returns where each shared file can be read for as long as `scratch` exists. */
export async function fetchSources(
  store: Store,
  files: SourceFile[],
  scratch: string,
): Promise<(file: SourceFile) => string> {
  const folder = await store.fetch(Object.fromEntries(files.map((file) => [sourceKey(file), file])), scratch);
  return (file) => join(folder, sourceKey(file));
}

/** A result must never be filed under the hash of content that it was not made from. */
export async function assertUnchanged(store: Store, files: SourceFile[]): Promise<void> {
  for (const { name, path, sha256 } of files) {
    if (!existsSync(path) || (await RememberedHashes.in(store.localFolder).of(path)).sha256 !== sha256) {
      throw new InputError(`${name} changed after the run began. \`pipeline resume\` takes it as it is now.`);
    }
  }
}
