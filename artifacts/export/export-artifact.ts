import type { Kind } from '../../schemas/artifacts/index.ts';
import type { Artifact } from '../artifact.ts';
import type { Contents } from './contents.ts';
import { datasetContents } from './dataset.ts';
import { copyFiles } from './files.ts';
import { flowContents } from './flow.ts';
import { matchesContents } from './matches.ts';
import { curveContents, latentContents } from './models.ts';
import { modesContents } from './modes.ts';
import { checkOptions, type ExportOptions } from './options.ts';
import { pressureContents } from './pressure.ts';
import { scoresContents } from './scores.ts';
import { writeContents } from './write-contents.ts';

type Describe<K extends Kind> = (artifact: Artifact<K>, options: ExportOptions) => Promise<Contents>;

const describers: { [K in Exclude<Kind, 'files'>]: Describe<K> } = {
  flow: flowContents,
  pressure: pressureContents,
  dataset: datasetContents,
  latent: latentContents,
  estimator: curveContents,
  scores: scoresContents,
  matches: matchesContents,
  modes: modesContents,
};

/** Writes a stored result to `path`, in the format of its extension. An HDF5 file of fields gets an XDMF beside it. */
export async function exportArtifact(artifact: Artifact, path: string, options: ExportOptions = {}): Promise<void> {
  checkOptions(artifact.kind, path, options);
  if (artifact.kind === 'files') return copyFiles(artifact, path);
  const describe = describers[artifact.kind] as Describe<Kind>;
  await writeContents(path, await describe(artifact, options), options.table);
}
