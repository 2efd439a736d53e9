import { openArtifact } from '../../artifacts/artifact.ts';
import { writeRunFigures } from '../../report/export/run-figures.ts';
import type { Run } from '../../schemas/run.ts';
import type { JobContext } from '../child/protocol.ts';

interface Argument {
  artifactsFolder: string;
  run: Run;
  folder: string;
}

export default function figures({ artifactsFolder, run, folder }: Argument, { log }: JobContext): Promise<void> {
  return writeRunFigures(folder, run, (id) => openArtifact(artifactsFolder, id), log);
}
