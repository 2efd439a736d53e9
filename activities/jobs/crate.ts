import { openArtifact } from '../../artifacts/artifact.ts';
import { type CrateContents, writeCrate } from '../../report/export/crate.ts';
import type { JobContext } from '../child/protocol.ts';

type Argument = CrateContents & { artifactsFolder: string; path: string };

export default function crate({ artifactsFolder, path, ...contents }: Argument, { log }: JobContext): Promise<void> {
  return writeCrate(path, contents, (id) => openArtifact(artifactsFolder, id), log);
}
