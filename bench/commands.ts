import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { stringify } from 'yaml';
import type { Measured } from './measure.ts';
import { python } from './peer.ts';
import { newProject, type Steps } from './pipeline.ts';

/** In a chain each step reads the one before it, so nothing can run side by side. */
export const LAYOUTS = ['in a chain', 'independent'] as const;
type Layout = (typeof LAYOUTS)[number];

export function commandSteps(count: number, layout: Layout): Steps {
  return numbered(count, layout, (index, previous) => ({
    uses: 'command',
    ...(previous && { inputs: { previous } }),
    with: { run: ['sh', '-c', script(index, previous && '"$PIPELINE_IN_PREVIOUS/out"', '"$PIPELINE_OUT/out"')] },
  }));
}

/** Sets up the same steps for DVC, and returns what runs them. */
export async function dvcProject(parent: string, count: number, layout: Layout): Promise<() => Promise<Measured>> {
  const project = newProject(parent);
  const dvc = (...args: string[]) => python(['-m', 'dvc', ...args, '--quiet'], project);
  const stages = numbered(count, layout, (index, previous) => ({
    cmd: script(index, previous, stepName(index)),
    ...(previous && { deps: [previous] }),
    outs: [stepName(index)],
  }));
  await dvc('init', '--no-scm');
  await dvc('config', 'core.check_update', 'false');
  // DVC keeps an index outside the project unless told otherwise.
  await dvc('config', 'core.site_cache_dir', join(project, '.dvc', 'site'));
  writeFileSync(join(project, 'dvc.yaml'), stringify({ stages }));
  return () => dvc('repro');
}

function numbered<Step>(count: number, layout: Layout, make: (index: number, previous?: string) => Step) {
  const previous = (index: number) => (layout === 'in a chain' && index > 0 ? stepName(index - 1) : undefined);
  return Object.fromEntries(
    Array.from({ length: count }, (_, index) => [stepName(index), make(index, previous(index))]),
  );
}

const stepName = (index: number): string => `step${index}`;

function script(index: number, input: string | undefined, output: string): string {
  return input ? `read last < ${input} && echo $((last + 1)) > ${output}` : `echo ${index} > ${output}`;
}
