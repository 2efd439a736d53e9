import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { RANKING } from '../../activities/finish/finish-run.ts';
import type exportJob from '../../activities/jobs/export.ts';
import { columnsOf } from '../../artifacts/export/contents.ts';
import { checkOptions, type ExportOptions } from '../../artifacts/export/options.ts';
import { writeContents } from '../../artifacts/export/write-contents.ts';
import { readTable } from '../../artifacts/parquet.ts';
import { runKey, type StoredRun } from '../../artifacts/store/runs.ts';
import { withScratch } from '../../artifacts/store/scratch.ts';
import { readManifests } from '../../artifacts/store/stored-artifacts.ts';
import { callJob } from '../../engine/call-job.ts';
import type { Site } from '../../engine/site.ts';
import type { Manifest } from '../../schemas/artifacts/index.ts';
import { UsageError } from '../../schemas/errors.ts';

export async function exportData(site: Site, id: string, path: string, options: ExportOptions): Promise<void> {
  const manifests = await readManifests(site.store, [id]);
  const kind = manifests.get(id)?.kind;
  // Before a bucket's copy is fetched. A missing artifact is reported by the fetch itself.
  if (kind) checkOptions(kind, path, options);
  const tensorFlow = options.phases !== undefined || [...manifests.values()].some(isCompactFlow);
  await callJob<typeof exportJob>(site, 'export', { id, path, options }, { artifacts: [id], tensorFlow });
}

export async function exportRanking(
  { store }: Site,
  run: StoredRun,
  path: string,
  options: ExportOptions,
): Promise<void> {
  const stored = run.ranking?.length ? await store.get(runKey(run.id, RANKING)) : undefined;
  if (!stored) {
    throw new UsageError(
      run.plan.variants.length > 0
        ? `Sweep ${run.id} has no ranking. \`pipeline status ${run.id}\` says why.`
        : `Run ${run.id} is no sweep, so it has no ranking. To export a result, name its step: ${run.id}/STEP.`,
    );
  }
  checkOptions('ranking', path, options);
  const rows = await withScratch(store.localFolder, async (scratch) => {
    await writeFile(join(scratch, RANKING), stored);
    return readTable(join(scratch, RANKING));
  });
  await writeContents(
    path,
    { variables: columnsOf('rank', rows), tables: { ranking: { axes: ['rank'] } } },
    options.table,
  );
}

function isCompactFlow(manifest: Manifest | undefined): boolean {
  return manifest?.kind === 'flow' && (manifest as Manifest<'flow'>).meta.storage !== 'frames';
}
