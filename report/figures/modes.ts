import { energyTable, openModes, type PodModes, type SpodModes } from '../../artifacts/kinds/modes.ts';
import type { Frames } from '../../schemas/flow.ts';
import { formatNumber } from '../format.ts';
import type { Drawing } from '../plot/drawing.ts';
import { latticeOf } from '../plot/lattice.ts';
import type { Result } from '../results.ts';
import { drawComponents } from './components.ts';
import { energy } from './energy.ts';
import type { Figure } from './figure.ts';
import { frequencyText } from './frequency.ts';
import { spectrum } from './spectrum.ts';

const MOST_SHAPES = 4;

export async function modeFigures({ artifact }: Result<'modes'>): Promise<Figure[]> {
  const modes = await openModes(artifact);
  return modes.method === 'pod' ? [energy(modes), podShapes(modes)] : [spectrum(modes), spodShapes(modes)];
}

function podShapes(modes: PodModes): Figure {
  const rows = energyTable(modes).slice(0, Math.min(modes.modes, MOST_SHAPES));
  return {
    name: 'shapes',
    title: 'Leading POD modes',
    caption: 'Each has unit norm, and its sign is arbitrary. Titles give its share of the energy.',
    async draw(mostPixels) {
      const shapes = await Promise.all(rows.map(({ mode }) => modes.shape(mode - 1)));
      const titles = rows.map(({ mode, share }) => `Mode ${mode}, ${formatNumber(100 * share)} %`);
      return drawShapes(modes, titles, shapes, mostPixels);
    },
  };
}

function spodShapes(modes: SpodModes): Figure {
  const peaks = modes.peaks
    .slice(0, MOST_SHAPES)
    .map(({ hz }) => hz)
    .sort((a, b) => a - b);
  return {
    name: 'shapes',
    title: 'Leading SPOD mode at each peak',
    caption: 'The real part. Each mode has unit norm, and its phase is arbitrary.',
    async draw(mostPixels) {
      const shapes = await Promise.all(peaks.map(async (hz) => (await modes.shape(hz, 0)).real));
      const titles = peaks.map((hz) => frequencyText(hz, modes));
      return drawShapes(modes, titles, shapes, mostPixels);
    },
  };
}

function drawShapes({ grid }: PodModes | SpodModes, titles: string[], shapes: Frames[], mostPixels: number): Drawing {
  const columns = shapes.map((fields, column) => ({ title: titles[column], fields }));
  return drawComponents(
    latticeOf(grid, mostPixels),
    columns,
    (component) => `${component} of the mode (no unit)`,
    'signed',
  );
}
