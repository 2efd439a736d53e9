import { join } from 'node:path';
import type { Artifact } from '../../artifacts/artifact.ts';
import { messageOf } from '../../schemas/errors.ts';
import type { Run } from '../../schemas/run.ts';
import { fileNameOf, listFigures } from '../figures/catalogue.ts';
import { figureSvg, writePicture } from './picture.ts';

type Open = (id: string) => Artifact;
type Say = (line: string) => void;

/** Every figure of a run's page, each as SVG and as PNG. */
export async function writeRunFigures(folder: string, run: Run, open: Open, say: Say): Promise<void> {
  for await (const { name, svg } of drawRunFigures(run, open, say)) {
    for (const extension of ['svg', 'png']) await writePicture(join(folder, `${name}.${extension}`), svg);
  }
}

/** A figure that cannot be drawn is named, and does not cost the others. */
export async function* drawRunFigures(
  run: Run,
  open: Open,
  say: Say,
): AsyncGenerator<{ name: string; title: string; svg: string }> {
  for (const figure of await listFigures(run, open)) {
    const name = fileNameOf(figure);
    const svg = await figureSvg(figure).catch((error) => say(`${name} could not be drawn: ${messageOf(error)}`));
    if (svg) yield { name, title: figure.title, svg };
  }
}
