import type { Artifact } from '../../artifacts/artifact.ts';
import { chosenFrames, type ExportOptions } from '../../artifacts/export/options.ts';
import { openFlow } from '../../artifacts/kinds/flow.ts';
import { UsageError } from '../../schemas/errors.ts';
import type { Run } from '../../schemas/run.ts';
import { suggest } from '../../schemas/suggest.ts';
import { figuresOf, fileNameOf, listFigures } from '../figures/catalogue.ts';
import type { Figure } from '../figures/figure.ts';
import { snapshot } from '../figures/flow.ts';
import { playedFlows } from '../player/player.ts';
import { quantitiesOf } from '../quantities.ts';
import { ofKind, type Result, resultsOf } from '../results.ts';
import { writeMovie } from './movie.ts';
import { figureSvg, writePicture } from './picture.ts';

/** A whole run, one of its steps, or an artifact that no kept run describes. */
export type PictureSubject = { run: Run; step?: number } | { id: string };

export interface PictureRequest {
  subject: PictureSubject;
  path: string;
  isMovie: boolean;
  options: Pick<ExportOptions, 'figure' | 'frames' | 'stride'>;
}

const DEFAULT_MOVIE_FRAMES = 200;

/** Writes one figure or movie. `say` hears what was chosen where the user left a choice open. */
export async function exportPicture(
  { subject, path, isMovie, options }: PictureRequest,
  open: (id: string) => Artifact,
  say: (line: string) => void,
): Promise<void> {
  const result = resultOf(subject, open);
  const wholeRun = 'run' in subject && subject.step === undefined && subject.run;
  if (isMovie) {
    const flow = ofKind(wholeRun ? playedFlows(wholeRun, open)[0] : result, 'flow');
    if (!flow) throw new UsageError('Only a flow makes a movie. Name a step such as `infer` or `ingest-piv`.');
    const all = chosenFrames(flow.artifact.meta.frames, options);
    const frames = options.frames ? all : all.slice(0, DEFAULT_MOVIE_FRAMES);
    if (frames.length < all.length)
      say(`Showing the first ${frames.length} of ${all.length} frames. --frames chooses others.`);
    return writeMovie(path, flow, frames, options.figure);
  }
  const figures = wholeRun
    ? (await listFigures(wholeRun, open)).map((figure) => ({ ...figure, name: fileNameOf(figure) }))
    : await stillsOf(result, options);
  const names = figures.map(({ name }) => name);
  if (names.length === 0) throw new UsageError('This has no figure. The report shows which steps have one.');
  const figure = figures.find(({ name }) => name === (options.figure ?? names[0]));
  if (!figure) throw new UsageError(`There is no figure "${options.figure}". ${suggest(options.figure ?? '', names)}`);
  if (!options.figure && names.length > 1)
    say(`Drawing "${names[0]}". --figure also takes ${names.slice(1).join(', ')}.`);
  await writePicture(path, await figureSvg(figure));
}

function resultOf(subject: PictureSubject, open: (id: string) => Artifact): Result | undefined {
  if ('id' in subject) return { name: subject.id, artifact: open(subject.id), inputs: {}, readers: [] };
  return subject.step === undefined ? undefined : resultsOf(subject.run, open, subject.step).get(subject.step);
}

/** A flow has its figures of the page, and one of each quantity alone. */
async function stillsOf(result: Result | undefined, options: PictureRequest['options']): Promise<Figure[]> {
  const flow = ofKind(result, 'flow')?.artifact;
  const figures = result ? await figuresOf(result) : [];
  if (!flow) return figures;
  const [frame] = chosenFrames(flow.meta.frames, options);
  const alone = quantitiesOf(await openFlow(flow)).map(({ name }) => snapshot(flow, frame, name));
  return [snapshot(flow, frame), ...alone, ...figures.filter(({ name }) => name !== 'snapshot')];
}
