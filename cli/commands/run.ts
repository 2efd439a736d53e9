import type { Command } from 'commander';
import { addCommand } from '../action.ts';
import { withRequestAction } from '../request.ts';

export function addRun(program: Command): void {
  const examples = ['pipeline run latentflow.yaml', 'pipeline run latentflow.yaml --set vae.latentDim=64 --dry-run'];
  withRequestAction(
    addCommand(program, 'run <file>', 'run the steps of a spec that are not cached', ...examples),
    'run',
  );
}
