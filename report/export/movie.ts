import { writeFile } from 'node:fs/promises';
import { extname } from 'node:path';
import { Readable } from 'node:stream';
import { range } from 'd3';
import { execa } from 'execa';
import gifenc from 'gifenc';
import { openFlow } from '../../artifacts/kinds/flow.ts';
import { UsageError } from '../../schemas/errors.ts';
import { suggest } from '../../schemas/suggest.ts';
import { timeText } from '../figures/figure.ts';
import { readReels, sourcesOf } from '../player/reels.ts';
import { type ColourMap, colourScale, PALETTES } from '../plot/colours.ts';
import { toSvg } from '../plot/drawing.ts';
import { drawPanels, panelSize } from '../plot/fields.ts';
import { latticeOf } from '../plot/lattice.ts';
import { MASKED } from '../plot/levels.ts';
import { rasterize } from '../plot/rasterize.ts';
import type { Result } from '../results.ts';

interface Picture {
  width: number;
  height: number;
  /** Red, green, blue and alpha. */
  pixels: Uint8Array;
}

const FRAMES_PER_SECOND = 10;
const FRAMES_FOR_THE_SCALE = 16;
const PANEL = 380;
const ZOOM = { gif: 1.25, mp4: 2 };

/** One quantity of a flow as GIF or MP4, with the truth beside it where that has every chosen frame. */
export async function writeMovie(path: string, result: Result<'flow'>, frames: number[], name = 'u'): Promise<void> {
  const flow = await openFlow(result.artifact);
  const shared = await sourcesOf(result, flow);
  const names = shared.sources[0].quantities.map((quantity) => quantity.name);
  if (!names.includes(name))
    throw new UsageError(`A movie of this flow cannot show "${name}". ${suggest(name, names)}`);
  const paired = new Set(shared.frames);
  const sources = shared.sources
    .slice(0, frames.every((frame) => paired.has(frame)) ? undefined : 1)
    .map(({ title, quantities }) => ({ title, quantities: quantities.filter((quantity) => quantity.name === name) }));

  const format = extname(path).toLowerCase() === '.gif' ? 'gif' : 'mp4';
  const lattice = latticeOf(flow.grid, PANEL * ZOOM[format]);
  const stride = Math.ceil(frames.length / FRAMES_FOR_THE_SCALE);
  const [{ quantity, films }] = await readReels(
    sources,
    frames.filter((_, index) => index % stride === 0),
    lattice,
  );
  const scale = colourScale(
    quantity.map,
    films.flatMap((film) => film.frames),
  );
  const picture = async (frame: number): Promise<Picture> => {
    const time = timeText(flow.t[frame], result.artifact.meta.timed);
    const [reel] = await readReels(sources, [frame], lattice);
    const panels = reel.films.map(({ title, frames: [pixels] }) => ({ title: `${title}, ${time}`, pixels }));
    const drawing = drawPanels(lattice, panelSize(lattice, PANEL), panels, scale, quantity.label);
    return rasterize(toSvg(drawing, quantity.label).text, ZOOM[format]);
  };
  if (format === 'gif') await writeFile(path, encodeGif(frames, picture, quantity.map));
  else await encodeMp4(path, frames, picture);
}

async function* encodeGif(
  frames: number[],
  picture: (frame: number) => Promise<Picture>,
  map: ColourMap,
): AsyncGenerator<Uint8Array> {
  // One palette for all frames keeps them from flickering. Its greys are for the lettering.
  const colours = range(223).map((step) => PALETTES[map][Math.round((step * (MASKED - 1)) / 222)]);
  const greys = range(32).map((step) => Array<number>(3).fill(Math.round((step * 255) / 31)));
  const palette = [...colours, PALETTES[map][MASKED], ...greys];
  const gif = gifenc.GIFEncoder();
  for (const [index, frame] of frames.entries()) {
    const { width, height, pixels } = await picture(frame);
    const options = { palette: index === 0 ? palette : undefined, delay: 1000 / FRAMES_PER_SECOND };
    gif.writeFrame(gifenc.applyPalette(new Uint8Array(pixels), palette), width, height, options);
    if (index === frames.length - 1) gif.finish();
    yield gif.bytes();
    gif.stream.reset();
  }
}

async function encodeMp4(path: string, frames: number[], picture: (frame: number) => Promise<Picture>): Promise<void> {
  const { width, height } = await picture(frames[0]);
  const input = [
    '-f',
    'rawvideo',
    '-pix_fmt',
    'rgba',
    '-s',
    `${width}x${height}`,
    '-r',
    `${FRAMES_PER_SECOND}`,
    '-i',
    '-',
  ];
  // Slide programs play only 4:2:0 video, whose sides must be even.
  const output = ['-vf', 'pad=ceil(iw/2)*2:ceil(ih/2)*2:color=white', '-pix_fmt', 'yuv420p', '-y', `file:${path}`];
  const pictures = Readable.from(frames).map(async (frame: number) => (await picture(frame)).pixels);
  const ffmpeg = await execa('ffmpeg', ['-loglevel', 'error', ...input, ...output], { input: pictures, reject: false });
  if (ffmpeg.code === 'ENOENT') throw new UsageError('An MP4 needs ffmpeg on the PATH. Install it, or export a .gif.');
  if (ffmpeg.failed) throw new Error(`ffmpeg could not write the movie: ${ffmpeg.stderr || ffmpeg.shortMessage}`);
}
