import { openArtifact } from '../../artifacts/artifact.ts';
import { exportArtifact } from '../../artifacts/export/export-artifact.ts';
import type { ExportOptions } from '../../artifacts/export/options.ts';

interface Argument {
  artifactsFolder: string;
  id: string;
  path: string;
  options: ExportOptions;
}

export default function exportJob({ artifactsFolder, id, path, options }: Argument): Promise<void> {
  return exportArtifact(openArtifact(artifactsFolder, id), path, options);
}
