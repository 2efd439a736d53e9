import { link, text } from '@observablehq/plot';
import { extent, max } from 'd3';
import type { Tap } from '../../schemas/artifacts/pressure.ts';
import { drawChart, MARGINS } from '../plot/chart.ts';
import { SERIES } from '../plot/colours.ts';
import { type Drawing, INK } from '../plot/drawing.ts';

type Point = [number, number];

const FRAME = { width: 412, height: 246 };
const MOST_NUMBERS = 32;

/** The wall to scale, with an arrow for each tap's Cp along its normal. */
export function drawBody(taps: Tap[], cp: number[]): Drawing {
  const size = 1000 * Math.max(span(taps.map(({ x }) => x)), span(taps.map(({ y }) => y))) || 1;
  const perCp = (0.22 * size) / (max(cp, Math.abs) || 1);
  const rows = taps.map(({ x, y, nx, ny, length }, index) => {
    const at = (out: number, along = 0): Point => [1000 * x + nx * out - ny * along, 1000 * y + ny * out + nx * along];
    const reach = perCp * Math.abs(cp[index]);
    const arrow = cp[index] < 0 ? [at(0), at(reach)] : [at(reach), at(0.01 * size)];
    return { wall: [at(0, -500 * length), at(0, 500 * length)], arrow, label: at(reach + 0.04 * size) };
  });
  const [x, y] = [0, 1].map((axis) => {
    const [low = 0, high = 0] = extent(rows.flatMap(({ wall, label }) => [...wall, label].map((point) => point[axis])));
    return [low - 0.05 * size, high + 0.05 * size];
  });
  const mmPerPixel = Math.max(span(x) / FRAME.width, span(y) / FRAME.height);
  const filling = ([low, high]: number[], pixels: number): number[] =>
    [-1, 1].map((side) => (low + high + side * pixels * mmPerPixel) / 2);
  const ends = {
    x1: ([a]: Point[]) => a[0],
    y1: ([a]: Point[]) => a[1],
    x2: ([, b]: Point[]) => b[0],
    y2: ([, b]: Point[]) => b[1],
  };
  const every = Math.ceil(taps.length / MOST_NUMBERS);
  return drawChart(
    {
      width: FRAME.width + MARGINS.marginLeft + MARGINS.marginRight,
      height: FRAME.height + MARGINS.marginTop + MARGINS.marginBottom,
      x: { label: 'x (mm)', domain: filling(x, FRAME.width) },
      y: { label: 'y (mm)', domain: filling(y, FRAME.height) },
      marks: [
        link(
          rows.map(({ wall }) => wall),
          { ...ends, stroke: INK, strokeWidth: 2 },
        ),
        link(
          rows.map(({ arrow }) => arrow),
          { ...ends, stroke: (_, tap) => SERIES[cp[tap] < 0 ? 0 : 1], strokeWidth: 1.4, markerEnd: 'arrow' },
        ),
        text(
          rows.map(({ label }) => label),
          { text: (_, tap) => String(tap + 1), filter: (_, tap) => tap % every === 0, fontSize: 10 },
        ),
      ],
    },
    [
      { label: 'Suction', colour: SERIES[0] },
      { label: 'Positive pressure', colour: SERIES[1] },
    ],
  );
}

function span(values: number[]): number {
  return Math.max(...values) - Math.min(...values);
}
