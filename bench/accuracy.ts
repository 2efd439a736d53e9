import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { Option, program } from 'commander';
import { packageFile } from '../runtime/package-files.ts';
import { writeMasked } from './masked.ts';
import { newProject, runSpec, type StepSpec } from './pipeline.ts';
import { significant } from './row.ts';

interface Case {
  title: string;
  spec: string;
  /** Of the pressure that is paired with the snapshots. */
  record: { file: string; rateHz: number };
  /** The masked cases are scored outside the block. `snapshots` also trains on the damaged ones. */
  mask?: 'truth' | 'snapshots';
}

const AT_PIV = { file: 'cp_at_piv.npy', rateHz: 15 };
const DURING_PIV = { file: 'cp_during_piv.npy', rateHz: 512 };
const CASES: Record<string, Case> = {
  instant: { title: 'One instant, defaults', spec: 'latentflow.yaml', record: AT_PIV },
  history: { title: 'A history, defaults', spec: 'latentflow.yaml', record: DURING_PIV },
  accurate: { title: '`accurate.yaml`', spec: 'accurate.yaml', record: DURING_PIV },
  unmasked: {
    title: 'A history, scored outside the block',
    spec: 'latentflow.yaml',
    record: DURING_PIV,
    mask: 'truth',
  },
  masked: { title: 'The same from damaged snapshots', spec: 'latentflow.yaml', record: DURING_PIV, mask: 'snapshots' },
};

program
  .name('npm run bench:accuracy --')
  .description('Scores the shipped pipelines against the true fast flow, and prints a Markdown table.')
  .argument('[folder]', 'the simulated wake', packageFile('..', 'shared', 'data', 'wake'))
  .addOption(new Option('--only <cases...>', 'the rows to run').choices(Object.keys(CASES)))
  .parse();
const wake = resolve(program.processedArgs[0]);
const root = mkdtempSync(join(tmpdir(), 'latentflow-accuracy-'));
process.on('exit', () => rmSync(root, { recursive: true, force: true }));
process.on('SIGINT', () => process.exit(130));

console.log('| Given | Error against the truth | Test error | Linear baseline | 90 % band covers | SPOD peak | Time |');
console.log('| --- | --- | --- | --- | --- | --- | --- |');
for (const name of program.opts<{ only?: string[] }>().only ?? Object.keys(CASES))
  console.log(await measure(CASES[name]));

async function measure({ title, spec, record, mask }: Case): Promise<string> {
  const project = newProject(root);
  const flowFile = (name: string, invalidShare?: number): Promise<string> | string =>
    invalidShare === undefined ? join(wake, name) : writeMasked(join(wake, name), join(project, name), invalidShare);
  const taps = join(wake, 'taps.csv');
  const changes: Record<string, Partial<StepSpec>> = {
    piv: { with: { files: await flowFile('piv.npz', mask === 'snapshots' ? 0.1 : undefined) } },
    pressure: { with: { ...record, file: join(wake, record.file), taps } },
    fast: { with: { file: join(wake, 'cp_fast.npy'), taps } },
    truth: { uses: 'ingest-piv', with: { files: await flowFile('truth.npz', mask ? 0 : undefined) } },
    check: { uses: 'compare', inputs: { flow: 'wake', truth: 'truth' } },
  };
  const { steps, seconds } = await runSpec(project, { extends: packageFile('pipelines', spec), steps: changes });
  const shown = (step: string, metric: string, factor = 1): string =>
    significant(factor * Number(steps[step].metrics[metric]));
  const cells = [
    title,
    shown('check', 'error'),
    shown('score', 'error'),
    shown('score', 'baselineError'),
    `${shown('score', 'coverage', 100)} %`,
    `${shown('spectrum', 'peakHz')} Hz`,
    `${Math.round(seconds)} s`,
  ];
  return `| ${cells.join(' | ')} |`;
}
