import { areaY, dot, lineY, text } from '@observablehq/plot';
import { range } from 'd3';
import type { SpodModes } from '../../artifacts/kinds/modes.ts';
import type { Peak } from '../../schemas/artifacts/modes.ts';
import { formatNumber } from '../format.ts';
import { drawChart, logAxis } from '../plot/chart.ts';
import { MUTED, SERIES } from '../plot/colours.ts';
import { INK } from '../plot/drawing.ts';
import { type Figure, squared } from './figure.ts';
import { frequencyAxis, frequencyText } from './frequency.ts';

const MOST_RANKS = 6;
const MOST_LABELS = 4;

export function spectrum(modes: SpodModes): Figure {
  const { frequency, eigenvalues, blocks, effectiveBlocks, confidence, components } = modes;
  const axis = frequencyAxis(modes);
  const bins = range(frequency.length);
  const x = (bin: number): number => axis.at(frequency[bin]);
  const ofRank = (rank: number) => (bin: number) => eigenvalues[bin * blocks + rank];
  const bound = (factor: number) => (bin: number) => ofRank(0)(bin) * factor;
  const ranks = range(Math.min(blocks, MOST_RANKS));
  const peaks = labelledPeaks(modes);
  const peakX = ({ hz }: Peak): number => axis.at(hz);
  const { speedMs, referenceLengthM } = modes;
  const scales =
    speedMs && referenceLengthM
      ? ` L = ${formatNumber(1000 * referenceLengthM)} mm and U = ${formatNumber(speedMs)} m/s.`
      : '';
  const level = `${100 * confidence.level} %`;
  // Labels need room above the highest bound.
  const span = [
    ...ranks.flatMap((rank) => bins.slice(1).map(ofRank(rank))),
    8 * peaks[0].eigenvalue * confidence.upper,
  ];
  return {
    name: 'spectrum',
    title: `SPOD spectrum of ${components.join(' and ')}`,
    caption: `${modes.frames} frames in ${blocks} blocks of ${modes.blockSize}, which are worth ${formatNumber(effectiveBlocks)} independent ones in the bounds. Eigenvalues are summed over the grid's points.${scales}`,
    draw: async () =>
      drawChart(
        {
          width: 640,
          height: 380,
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

/** The strongest, less those whose label would run into a stronger one's. */
function labelledPeaks({ peaks, rateHz }: SpodModes): Peak[] {
  const kept: Peak[] = [];
  for (const peak of peaks.slice(0, MOST_LABELS)) {
    const crowds = ({ hz, eigenvalue }: Peak): boolean =>
      Math.abs(hz - peak.hz) < 0.055 * rateHz && eigenvalue < 8 * peak.eigenvalue;
    if (!kept.some(crowds)) kept.push(peak);
  }
  return kept;
}
