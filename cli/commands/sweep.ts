import type { Command } from 'commander';
import { addCommand, repeated } from '../action.ts';
import { withRequestAction } from '../request.ts';

export function addSweep(program: Command): void {
  const examples = [
    'pipeline sweep ablation.yaml',
    'pipeline sweep latentflow.yaml --grid vae.latentDim=16,64 --grid p2z.seed=1,2,3',
  ];
  const command = addCommand(program, 'sweep <file>', 'run every variant of a spec, and rank them', ...examples);
  withRequestAction(
    command.option('--grid <STEP.SETTING=A,B>', 'try each of these values (repeatable)', repeated),
    'sweep',
  );
}
