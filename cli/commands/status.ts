import { setTimeout as sleep } from 'node:timers/promises';
import type { Command } from 'commander';
import { type RunRecord, readRunRecord, requireRunId, type StoredRun } from '../../artifacts/store/runs.ts';
import { currentRecord, currentRun } from '../../engine/current-status.ts';
import type { Site } from '../../engine/site.ts';
import { addCommand, type JsonOption, withSite } from '../action.ts';
import { conclude } from '../launch.ts';
import { LiveProgress } from '../live-progress.ts';
import { runDocument } from '../run-document.ts';
import { outcomeText, stepsText } from '../run-text.ts';
import { print, printJson } from '../text.ts';

const POLL_MS = 500;

export function addStatus(program: Command): void {
  addCommand(
    program,
    'status [run]',
    "show a run's steps and results (default: the latest)",
    'pipeline status',
    'pipeline status --follow',
  )
    .option('--follow', 'show progress until the run ends, and exit as the run does')
    .action((typed: string | undefined, options: JsonOption & { follow?: boolean }) =>
      withSite(async (site) => {
        const run = await currentRun(site, await requireRunId(site.store, typed));
        if (run.status === 'running' && run.cluster)
          await (await import('../../engine/temporal/on-cluster.ts')).sayIfUnserved(site, run);
        if (options.follow) return conclude(site, await follow(site, run), options);
        const document = await runDocument(site.store, run);
        if (options.json) printJson(document);
        else print(stepsText(run), '', outcomeText(run, document.report));
      }),
    );
}

async function follow(site: Site, run: StoredRun): Promise<StoredRun> {
  const progress = new LiveProgress(site.store, run);
  void progress.follow();
  const readRecord = async (): Promise<RunRecord> =>
    currentRecord(site, (await readRunRecord(site.store, run.id)) ?? run);
  while ((await readRecord()).status === 'running') await sleep(POLL_MS);
  const ended = await currentRun(site, run.id);
  progress.end(ended.states);
  return ended;
}
