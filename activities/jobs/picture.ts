import { openArtifact } from '../../artifacts/artifact.ts';
import { exportPicture, type PictureRequest } from '../../report/export/export-picture.ts';
import type { JobContext } from '../child/protocol.ts';

export default function picture(
  request: PictureRequest & { artifactsFolder: string },
  { log }: JobContext,
): Promise<void> {
  return exportPicture(request, (id) => openArtifact(request.artifactsFolder, id), log);
}
