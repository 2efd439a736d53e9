import { availableParallelism } from 'node:os';
import pMap from 'p-map';
import { HashThreads } from '../../artifacts/hash-threads.ts';
import type { RememberedHashes } from '../../artifacts/store/remembered-hashes.ts';
import type { Content } from '../../schemas/artifacts/index.ts';
import { InputError, messageOf, UsageError } from '../../schemas/errors.ts';
import type { SourceFile } from '../../schemas/run.ts';
import { type FoundFile, findFiles } from './find-files.ts';

/** More would only wait for the disk. */
const MOST_THREADS = 8;

/** The lists of files that a plan names. Each is searched for and hashed once, however many steps name it. */
export class FileLists {
  readonly found: FoundFile[][] = [];
  private readonly indexes = new Map<string, number>();

  find(patterns: string[], folder: string, { deep, single }: { deep: boolean; single: boolean }): number {
    return this.once([patterns, folder, deep, single], () => {
      const files = patterns.flatMap((pattern) => findFiles(pattern, folder, deep));
      if (single && files.length > 1)
        throw new InputError(`${patterns.join(', ')} stands for ${files.length} files. Name one.`);
      return files;
    });
  }

  add(files: FoundFile[]): number {
    return this.once(files, () => files);
  }

  async hashed(hashes: RememberedHashes): Promise<SourceFile[][]> {
    const paths = new Set(this.found.flat().map(({ path }) => path));
    const threads = new HashThreads();
    const hash = async (path: string): Promise<[string, Content]> => {
      try {
        return [path, await hashes.of(path, (unknown) => threads.hash(unknown))];
      } catch (error) {
        throw new UsageError(`${path} cannot be read: ${messageOf(error)}`);
      }
    };
    const concurrency = Math.min(MOST_THREADS, availableParallelism());
    const contents = Object.fromEntries(await pMap(paths, hash, { concurrency }).finally(() => threads.close()));
    return this.found.map((files) => files.map((file) => ({ ...file, ...contents[file.path] })));
  }

  private once(identity: unknown, find: () => FoundFile[]): number {
    const key = JSON.stringify(identity);
    const index = this.indexes.get(key) ?? this.found.push(find()) - 1;
    this.indexes.set(key, index);
    return index;
  }
}
