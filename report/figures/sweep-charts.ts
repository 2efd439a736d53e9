import { dot, lineY, ruleX, ruleY } from '@observablehq/plot';
import { max } from 'd3';
import type { RankedVariant } from '../../schemas/run.ts';
import { drawChart, MARGINS, shortened } from '../plot/chart.ts';
import { MUTED, SERIES } from '../plot/colours.ts';
import { type Drawing, textWidth } from '../plot/drawing.ts';

const BOUNDS = {
  low: ({ mean, spread }: RankedVariant) => mean - spread,
  high: ({ mean, spread }: RankedVariant) => mean + spread,
};

/** A line for each label, with the first of its rows stressed. */
export function dotChart(levels: RankedVariant[][], labels: string[], heading: string, metric: string): Drawing {
  const marginLeft = Math.max(MARGINS.marginLeft, 12 + (max(labels, (label) => textWidth(shortened(label))) ?? 0));
  const { best, others } = placed(levels, [...labels.keys()]);
  return drawChart({
    width: marginLeft + Math.max(300, 500 - marginLeft),
    height: 78 + 24 * labels.length,
    marginTop: 24,
    marginLeft,
    x: { label: metric, inset: 14, grid: true },
    y: {
      label: shortened(heading),
      labelAnchor: 'top',
      type: 'point',
      padding: 0.7,
      tickFormat: (place: number) => shortened(labels[place]),
    },
    marks: [
      dot(others, { y: 'at', x: 'mean', fill: MUTED, r: 2.5 }),
      ruleY(best, { y: 'at', x1: BOUNDS.low, x2: BOUNDS.high, stroke: SERIES[0], strokeWidth: 1.5 }),
      dot(best, { y: 'at', x: 'mean', fill: SERIES[0], r: 4 }),
    ],
  });
}

/** Against a number, with a line through the first row of each value. */
export function trendChart(levels: RankedVariant[][], values: number[], address: string, metric: string): Drawing {
  const { best, others } = placed(levels, values);
  const logarithmic = Math.min(...values) > 0 && Math.max(...values) / Math.min(...values) >= 8;
  return drawChart({
    x: {
      label: address,
      inset: 20,
      type: logarithmic ? 'log' : 'linear',
      ...(values.length <= 8 && { ticks: values, tickFormat: String }),
    },
    y: { label: metric, inset: 12 },
    marks: [
      dot(others, { x: 'at', y: 'mean', fill: MUTED, r: 2.5 }),
      lineY(best, { x: 'at', y: 'mean', sort: 'at', stroke: SERIES[0], strokeWidth: 1 }),
      ruleX(best, { x: 'at', y1: BOUNDS.low, y2: BOUNDS.high, stroke: SERIES[0], strokeWidth: 1.5 }),
      dot(best, { x: 'at', y: 'mean', fill: SERIES[0], r: 4 }),
    ],
  });
}

function placed(levels: RankedVariant[][], places: number[]) {
  const rows = levels.map((level, index) => level.map((row) => ({ ...row, at: places[index] })));
  return { best: rows.map(([first]) => first), others: rows.flatMap((level) => level.slice(1)) };
}
