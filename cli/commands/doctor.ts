import type { Command } from 'commander';
import { addCommand, EXIT, type JsonOption, withSite } from '../action.ts';
import { print, printJson, table } from '../text.ts';

export function addDoctor(program: Command): void {
  addCommand(
    program,
    'doctor',
    'install what is missing, and check that this machine can run pipelines',
    'pipeline doctor',
  ).action(({ json }: JsonOption) =>
    withSite(async (site) => {
      const checks = await (await import('../../engine/check-machine.ts')).checkMachine(site);
      const ok = checks.every((check) => check.ok);
      if (!ok) process.exitCode = EXIT.failed;
      if (json) printJson({ ok, checks });
      else print(table(checks.map((check) => [check.ok ? 'ok' : 'FAILED', check.name, check.detail])));
    }),
  );
}
