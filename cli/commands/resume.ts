import type { Command } from 'commander';
import { requireRunId } from '../../artifacts/store/runs.ts';
import { currentRun } from '../../engine/current-status.ts';
import { planAgain } from '../../engine/resume.ts';
import { UsageError } from '../../schemas/errors.ts';
import { addCommand, withSite } from '../action.ts';
import { conclude, type LaunchOptions, launch, withLaunchOptions } from '../launch.ts';

export function addResume(program: Command): void {
  const command = addCommand(
    program,
    'resume [run]',
    'finish a failed, cancelled or killed run (default: the latest)',
    'pipeline resume',
  );
  withLaunchOptions(command).action((typed: string | undefined, options: LaunchOptions) =>
    withSite(async (site) => {
      const run = await currentRun(site, await requireRunId(site.store, typed));
      if (run.status === 'running')
        throw new UsageError(`Run ${run.id} is still running. See \`pipeline status --follow\`.`);
      if (run.status !== 'succeeded') return launch(site, await planAgain(site, run), options, run);
      site.say(`Run ${run.id} has nothing left to do. \`pipeline runs\` lists the others.`);
      await conclude(site, run, options);
    }),
  );
}
