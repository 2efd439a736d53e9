import { chmod, mkdir, rm, writeFile } from 'node:fs/promises';
import { basename } from 'node:path';
import { bundleWorkflowCode, DefaultLogger } from '@temporalio/worker';
import { build } from 'esbuild';
import { glob } from 'tinyglobby';
import { hashValue } from '../artifacts/hash.ts';
import manifest from '../package.json' with { type: 'json' };
import type { BuildInfo } from '../runtime/build-info.ts';
import { packageFile } from '../runtime/package-files.ts';
import { hashCode } from './hash-code.ts';
import { libraryVersions, nodeOptions } from './node-options.ts';

const RECORDED_LIBRARIES = ['@temporalio/worker', 'apache-arrow', '@dsnp/parquetjs'];

// A `.entry.ts` file is started as a process or thread, and a `.browser` script or style goes into the report's page.
const entries = await glob('**/*.entry.ts', { ignore: ['node_modules', 'dist'] });
const pageFiles = await glob('report/**/*.browser.{ts,css}');
const entryPoints = entries.map((file) => ({ in: file, out: basename(file, '.entry.ts') }));

await rm('dist', { recursive: true, force: true });
await mkdir('dist');
const [{ workflow, ...code }, bundle] = await Promise.all([
  hashCode(entries),
  bundleWorkflowCode({ workflowsPath: packageFile('workflows', 'workflow.ts'), logger: new DefaultLogger('ERROR') }),
  build({ ...nodeOptions, entryPoints, splitting: true, outdir: 'dist' }),
  build({ entryPoints: pageFiles, entryNames: '[name]', bundle: true, minify: true, outdir: 'dist' }),
]);
const info: BuildInfo = {
  code,
  fingerprint: hashValue([workflow, code]).slice(0, 8),
  versions: {
    latentflow: manifest.version,
    ...Object.fromEntries(RECORDED_LIBRARIES.map((name) => [name, libraryVersions[name]])),
  },
};
await writeFile('dist/workflow-bundle.js', bundle.code);
await writeFile('dist/build-info.json', JSON.stringify(info, null, 2));
await chmod('dist/pipeline.js', 0o755);
