import { availableParallelism } from 'node:os';
import type { Job } from '../activities/child/protocol.ts';
import { withScratch } from '../artifacts/store/scratch.ts';
import { fetchArtifacts } from '../artifacts/store/stored-artifacts.ts';
import type { Site } from './site.ts';

/** Runs `activities/jobs/NAME.ts` in a child process, and adds to its argument a folder that holds these artifacts. */
export async function callJob<Called extends Job<never>>(
  site: Site,
  name: string,
  argument: Omit<Parameters<Called>[0], 'artifactsFolder'>,
  { artifacts, tensorFlow }: { artifacts: string[]; tensorFlow: boolean },
): Promise<Awaited<ReturnType<Called>>> {
  return await withScratch(site.store.localFolder, async (scratch) => {
    const artifactsFolder = await fetchArtifacts(site.store, artifacts, scratch);
    const whole = { ...argument, artifactsFolder } as Parameters<Called>[0];
    return (await site.getPool()).call<Called>(name, whole, {
      tensorFlow,
      threads: availableParallelism(),
      log: site.say,
    });
  });
}
