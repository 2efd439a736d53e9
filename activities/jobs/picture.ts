import { openArtifact } from '../../artifacts/artifact.ts';
import { exportMovie, exportStill, type PictureRequest } from '../../report/export/export-picture.ts';
import type { JobContext } from '../child/protocol.ts';

type Argument = PictureRequest & { artifactsFolder: string; isMovie: boolean };

export default function picture(
  { artifactsFolder, isMovie, ...request }: Argument,
  { log }: JobContext,
): Promise<void> {
  return (isMovie ? exportMovie : exportStill)(request, (id) => openArtifact(artifactsFolder, id), log);
}
