import { basename } from 'node:path';
import { build } from 'esbuild';
import { glob } from 'tinyglobby';
import { hashValue } from '../artifacts/hash.ts';
import { libraryVersions, nodeOptions } from './node-options.ts';

/** For each step type, the report's findings and the workflow: a hash of its code, all that it imports or starts, and its libraries. */
export async function hashCode(entries: string[]): Promise<Record<string, string>> {
  const roots = (await glob(['activities/steps/*.ts', 'report/findings.ts', 'workflows/workflow.ts'])).sort();
  const hashes = roots.map(async (root) => {
    const own = await reachableCode(root);
    const started = entries.filter((entry) => own.text.includes(`${basename(entry, '.entry.ts')}.js`)).sort();
    return [basename(root, '.ts'), hashValue([own, await Promise.all(started.map(reachableCode))])];
  });
  return Object.fromEntries(await Promise.all(hashes));
}

/** Minifying drops comments, layout and local names, none of which can change a result. */
async function reachableCode(file: string): Promise<{ text: string; libraries: string[] }> {
  const options = {
    ...nodeOptions,
    external: Object.keys(libraryVersions),
    minify: true,
    legalComments: 'none' as const,
  };
  const [{ text }] = (await build({ ...options, entryPoints: [file], write: false })).outputFiles;
  const used = Object.entries(libraryVersions).filter(
    ([name]) => text.includes(`"${name}"`) || text.includes(`"${name}/`),
  );
  return { text, libraries: used.map(([name, version]) => `${name}@${version}`) };
}
