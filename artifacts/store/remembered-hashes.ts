import { type BigIntStats, existsSync, readFileSync, renameSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Content } from '../../schemas/artifacts/index.ts';
import { hashFile } from '../hash.ts';
import { parseRecord } from './records.ts';
import { scratchPath } from './scratch.ts';

const MOST_REMEMBERED = 200_000;

/** Hashes of local files by inode, size and change time, which no edit can leave as it was. */
export class RememberedHashes {
  private readonly file: string;
  private readonly known: Map<string, string>;
  private changed = false;

  private static readonly byFolder = new Map<string, RememberedHashes>();

  static in(localFolder: string): RememberedHashes {
    const hashes = RememberedHashes.byFolder.get(localFolder) ?? new RememberedHashes(localFolder);
    RememberedHashes.byFolder.set(localFolder, hashes);
    return hashes;
  }

  private constructor(private readonly localFolder: string) {
    this.file = join(localFolder, 'file-hashes.json');
    this.known = new Map(parseRecord<[string, string][]>(existsSync(this.file) ? readFileSync(this.file) : undefined));
  }

  async of(path: string, hash = hashFile): Promise<Content> {
    const stats = statSync(path, { bigint: true });
    const identity = `${stats.dev}:${stats.ino}:${stats.size}:${stats.ctimeNs}:${stats.mtimeNs}`;
    const sha256 = this.known.get(identity);
    if (sha256) return { sha256, bytes: Number(stats.size) };
    const settled = hasSettled(stats);
    const content = await hash(path);
    if (settled) {
      this.known.set(identity, content.sha256);
      this.changed = true;
    }
    return content;
  }

  save(): void {
    if (!this.changed) return;
    const draft = scratchPath(this.localFolder);
    writeFileSync(draft, JSON.stringify([...this.known].slice(-MOST_REMEMBERED)));
    renameSync(draft, this.file);
    this.changed = false;
  }
}

/** A second edit within one tick of the file system's clock would get the same change time. */
function hasSettled({ ctimeNs, ctimeMs }: BigIntStats): boolean {
  const tickMs = ctimeNs % 1_000_000_000n === 0n ? 2000 : 20;
  return Date.now() - Number(ctimeMs) > tickMs;
}
