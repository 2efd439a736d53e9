import { areaY, dot, lineY, text } from '@observablehq/plot';
import { range } from 'd3';
import { energyTable, openModes, type PodModes, type SpodModes } from '../../artifacts/kinds/modes.ts';
import type { Peak } from '../../schemas/artifacts/modes.ts';
import type { Frames } from '../../schemas/flow.ts';
import { formatNumber } from '../format.ts';
import { drawChart, logAxis } from '../plot/chart.ts';
import { MUTED, SERIES } from '../plot/colours.ts';
import { type Drawing, INK } from '../plot/drawing.ts';
import { drawFields } from '../plot/fields.ts';
import { latticeOf } from '../plot/lattice.ts';
import type { Result } from '../results.ts';
import { COMPONENTS, type Figure, squared } from './figure.ts';
import { frequencyAxis, frequencyText } from './frequency.ts';

const MOST_SHAPES = 4;
const MOST_RANKS = 6;
const MOST_ENERGIES = 100;

export async function modeFigures({ artifact }: Result<'modes'>): Promise<Figure[]> {
  const modes = await openModes(artifact);
  return modes.method === 'pod' ? [energy(modes), podShapes(modes)] : [spectrum(modes), spodShapes(modes)];
}

function spectrum(modes: SpodModes): Figure {
  const { frequency, eigenvalues, blocks, effectiveBlocks, confidence, components } = modes;
  const axis = frequencyAxis(modes);
  const bins = range(frequency.length);
  const x = (bin: number): number => axis.at(frequency[bin]);
  const ofRank = (rank: number) => (bin: number) => eigenvalues[bin * blocks + rank];
  const bound = (factor: number) => (bin: number) => ofRank(0)(bin) * factor;
  const ranks = range(Math.min(blocks, MOST_RANKS));
  const peaks = modes.peaks.slice(0, MOST_SHAPES);
  const peakX = ({ hz }: Peak): number => axis.at(hz);
  const level = `${100 * confidence.level} %`;
  // Labels need room above the highest bound.
  const span = [
    ...ranks.flatMap((rank) => bins.slice(1).map(ofRank(rank))),
    8 * peaks[0].eigenvalue * confidence.upper,
  ];
  return {
    name: 'spectrum',
    title: `SPOD spectrum of ${components.join(' and ')}`,
    caption: `${modes.frames} frames in ${blocks} blocks of ${modes.blockSize}, which are worth ${formatNumber(effectiveBlocks)} independent ones in the bounds. Eigenvalues are summed over the grid's points.`,
    draw: async () =>
      drawChart(
        {
          height: 340,
          x: { label: axis.label },
          y: logAxis(`Eigenvalue (${squared(modes.grid.velocityUnit)} per Hz)`, span),
          marks: [
            areaY(bins, {
              x,
              y1: bound(confidence.lower),
              y2: bound(confidence.upper),
              fill: SERIES[0],
              opacity: 0.2,
              clip: true,
            }),
            ranks
              .slice(1)
              .map((rank) => lineY(bins, { x, y: ofRank(rank), stroke: MUTED, strokeWidth: 0.8, clip: true })),
            lineY(bins, { x, y: ofRank(0), stroke: SERIES[0], strokeWidth: 1.8, clip: true }),
            dot(peaks, { x: peakX, y: 'eigenvalue', fill: INK, r: 3 }),
            text(peaks, {
              x: peakX,
              y: ({ eigenvalue }: Peak) => eigenvalue * confidence.upper,
              text: ({ hz, harmonic = 0 }: Peak) =>
                `${frequencyText(hz, modes, '\n')}${harmonic > 1 ? ` (${harmonic}f)` : ''}`,
              lineAnchor: 'bottom',
              fontSize: 11,
              dy: -3,
            }),
          ],
        },
        [
          { label: 'Leading mode', colour: SERIES[0] },
          { label: `${level} bounds`, colour: SERIES[0], shape: 'band' },
          ...(ranks.length > 1 ? [{ label: 'Next modes', colour: MUTED }] : []),
        ],
      ),
  };
}

function energy(modes: PodModes): Figure {
  const rows = energyTable(modes).slice(0, MOST_ENERGIES);
  const curves = [
    { y: 'share', label: 'Each mode', colour: SERIES[0] },
    { y: 'cumulative', label: 'Cumulative', colour: SERIES[1] },
  ];
  const percent = (column: string) => (row: Record<string, number>) => 100 * row[column];
  return {
    name: 'energy',
    title: `POD energy of ${modes.components.join(' and ')}`,
    caption: `The first ${rows.length} modes of ${modes.frames} frames hold ${formatNumber(100 * rows[rows.length - 1].cumulative)} % of the fluctuating energy.`,
    draw: async () =>
      drawChart(
        {
          x: {
            label: 'Mode',
            inset: 8,
            ...(rows.length < 8 && { ticks: rows.map(({ mode }) => mode) }),
            tickFormat: 'd',
          },
          y: logAxis('Share of the energy (%)', [100, ...rows.map(percent('share'))]),
          marks: curves.map(({ y, colour }) =>
            lineY(rows, { x: 'mode', y: percent(y), stroke: colour, strokeWidth: 1, marker: 'dot', clip: true }),
          ),
        },
        curves,
      ),
  };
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
  const rows = COMPONENTS.map((component) => [
    {
      label: `${component} of the mode (no unit)`,
      map: 'signed' as const,
      panels: shapes.map((shape, column) => ({ title: titles[column], values: shape[component] })),
    },
  ]);
  return drawFields(latticeOf(grid, mostPixels), rows);
}
