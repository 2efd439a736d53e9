import { mkdtempSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { stringify } from 'yaml';
import { packageFile } from '../runtime/package-files.ts';
import type { StepState } from '../schemas/run.ts';
import { type Measured, measure } from './measure.ts';

export interface StepSpec {
  uses: string;
  inputs?: Record<string, string>;
  with?: Record<string, unknown>;
}

export type Steps = Record<string, StepSpec>;

export interface MeasuredRun extends Measured {
  /** By name, as `--json` gives them. */
  steps: Record<string, Pick<StepState, 'status' | 'artifact' | 'seconds' | 'metrics'>>;
}

/** A new folder inside `parent` to run `pipeline` in, and so an empty store. */
export function newProject(parent: string): string {
  return mkdtempSync(join(parent, 'project-'));
}

/** Measures the built command in a project's folder. `launcher` is a program to start it through, such as `taskset`. */
export function pipeline(project: string, args: string[], launcher: string[] = []): Promise<Measured> {
  const command = [...launcher, process.execPath, packageFile('dist', 'pipeline.js'), ...args];
  return measure(command, { cwd: project, env: { LATENTFLOW_STORE: join(project, '.latentflow') } });
}

/** Writes a spec into the project and runs it, as a sweep if it has one. */
export async function runSpec(
  project: string,
  spec: { extends?: string; steps: Record<string, Partial<StepSpec> | null>; sweep?: object },
  launcher: string[] = [],
): Promise<MeasuredRun> {
  writeFileSync(join(project, 'spec.yaml'), stringify({ name: 'bench', ...spec }, { aliasDuplicateObjects: false }));
  const measured = await pipeline(project, [spec.sweep ? 'sweep' : 'run', 'spec.yaml', '--json'], launcher);
  const { steps } = JSON.parse(measured.stdout) as { steps: (StepState & { name: string })[] };
  return { ...measured, steps: Object.fromEntries(steps.map((step) => [step.name, step])) };
}
