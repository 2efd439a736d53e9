import { lineY } from '@observablehq/plot';
import { energyTable, type PodModes } from '../../artifacts/kinds/modes.ts';
import { formatNumber } from '../format.ts';
import { countAxis, drawChart, logAxis } from '../plot/chart.ts';
import { SERIES } from '../plot/colours.ts';
import { beside } from '../plot/drawing.ts';
import type { Figure } from './figure.ts';

const MOST_MODES = 100;

export function energy(modes: PodModes): Figure {
  const rows = energyTable(modes)
    .slice(0, MOST_MODES)
    .map(({ mode, share, cumulative }) => ({ mode, share: 100 * share, cumulative: 100 * cumulative }));
  const x = countAxis('Mode', rows.length);
  const curve = (y: string) =>
    lineY(rows, { x: 'mode', y, stroke: SERIES[0], strokeWidth: 1.2, marker: 'dot', clip: true });
  return {
    name: 'energy',
    title: `POD energy of ${modes.components.join(' and ')}`,
    caption: `The first ${rows.length} modes of ${modes.frames} frames hold ${formatNumber(rows[rows.length - 1].cumulative)} % of the fluctuating energy.`,
    draw: async () =>
      beside(
        drawChart({
          width: 420,
          x,
          y: logAxis(
            'Share of the energy (%)',
            rows.map(({ share }) => share),
          ),
          marks: [curve('share')],
        }),
        drawChart({
          width: 420,
          x,
          y: { label: 'Cumulative share (%)', domain: [0, 100], insetTop: 6 },
          marks: [curve('cumulative')],
        }),
      ),
  };
}
