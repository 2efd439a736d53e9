import { existsSync, linkSync, mkdirSync, readdirSync, rmSync, statSync, utimesSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { Content } from '../../schemas/artifacts/index.ts';
import { codeOf } from '../../schemas/errors.ts';
import { hashFile } from '../hash.ts';

/** Files of a bucket by their hash. Users of a file hold a hard link, so it can be evicted at any moment. */
export class DownloadCache {
  private readonly folder: string;

  constructor(
    localFolder: string,
    private readonly mostBytes: number,
  ) {
    this.folder = join(localFolder, 'downloads');
  }

  /** Puts the content at `path`, downloading it only if it is not here yet. */
  async provide(
    path: string,
    content: Content,
    source: string,
    download: (path: string) => Promise<void>,
  ): Promise<void> {
    mkdirSync(dirname(path), { recursive: true });
    const cached = join(this.folder, content.sha256);
    if (link(cached, path)) {
      if (statSync(path).size === content.bytes) return utimesSync(path, new Date(), new Date());
      rmSync(cached, { force: true });
      rmSync(path);
    }
    await download(path);
    if (!existsSync(path) || (await hashFile(path)).sha256 !== content.sha256) {
      throw new Error(`${source} is missing or damaged. Run \`pipeline verify\`, then resume.`);
    }
    this.adopt(path, content);
  }

  adopt(path: string, { sha256 }: Content): void {
    mkdirSync(this.folder, { recursive: true });
    link(path, join(this.folder, sha256));
  }

  /** Evicts the least recently used files until the rest fit. */
  trim(): void {
    const files = (existsSync(this.folder) ? readdirSync(this.folder) : []).flatMap((name) => {
      const stats = statSync(join(this.folder, name), { throwIfNoEntry: false });
      return stats ? [{ name, bytes: stats.size, usedMs: stats.mtimeMs }] : [];
    });
    let kept = 0;
    for (const { name, bytes } of files.sort((a, b) => b.usedMs - a.usedMs)) {
      if (kept + bytes <= this.mostBytes) kept += bytes;
      else rmSync(join(this.folder, name), { force: true });
    }
  }
}

function link(existing: string, added: string): boolean {
  try {
    linkSync(existing, added);
    return true;
  } catch (error) {
    if (codeOf(error) === 'ENOENT' || codeOf(error) === 'EEXIST') return false;
    throw error;
  }
}
