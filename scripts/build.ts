import { mkdir, rm, writeFile } from 'node:fs/promises';
import { basename } from 'node:path';
import { build } from 'esbuild';
import { glob } from 'tinyglobby';
import { hashCode } from './hash-code.ts';
import { nodeOptions } from './node-options.ts';

// A `.entry.ts` file is started as a process or thread, and a `.browser` script or style goes into the report's page.
const entries = await glob('**/*.entry.ts', { ignore: ['node_modules', 'dist'] });
const pageFiles = await glob('report/**/*.browser.{ts,css}');
const outputsOf = (files: string[], ending: string) => files.map((file) => ({ in: file, out: basename(file, ending) }));

await rm('dist', { recursive: true, force: true });
await mkdir('dist');
const [codeHashes] = await Promise.all([
  hashCode(entries),
  build({ ...nodeOptions, entryPoints: outputsOf(entries, '.entry.ts'), splitting: true, outdir: 'dist' }),
  build({ entryPoints: pageFiles, entryNames: '[name]', bundle: true, minify: true, outdir: 'dist' }),
]);
await writeFile('dist/code-hashes.json', JSON.stringify(codeHashes, null, 2));
