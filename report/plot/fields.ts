import { axisX, axisY, frame } from '@observablehq/plot';
import { html } from '../html.ts';
import { colourBar } from './colour-bar.ts';
import { type ColourMap, type ColourScale, colourScale } from './colours.ts';
import { above, beside, type Drawing, drawPlot, textWidth } from './drawing.ts';
import { image } from './image.ts';
import { type Lattice, toPixels } from './lattice.ts';
import { MASKED, toLevels } from './levels.ts';

/** Fields that are compared, and so share a colour scale. */
export interface FieldGroup {
  /** With its unit. */
  label: string;
  map: ColourMap;
  /** Values are (y, x). */
  panels: { title: string; values: Float32Array }[];
}

interface Panel {
  title: string;
  pixels: Float32Array;
}

export type Size = { width: number; height: number };

/** By the number of panels in a row, with the colour bars between them. */
const PANEL_SIDES: Record<number, number> = { 1: 344, 2: 290, 3: 250 };
const SMALLEST_PANEL = 220;
const TOP = 24;
const BOTTOM = 42;
const LEFT = 52;
const GAP = 12;
const SHORTEST_BAR = 110;

/** A sheet of fields, given as rows of groups. */
export function drawFields(lattice: Lattice, rows: FieldGroup[][]): Drawing {
  const across = Math.max(...rows.map((groups) => groups.flatMap(({ panels }) => panels).length + groups.length - 1));
  const size = panelSize(lattice, PANEL_SIDES[across] ?? SMALLEST_PANEL);
  const drawn = rows.map((groups, row) =>
    groups.map(({ label, map, panels }, column) => {
      const shown = panels.map(({ title, values }) => ({ title, pixels: toPixels(values, lattice) }));
      const scale = colourScale(
        map,
        shown.map(({ pixels }) => pixels),
      );
      return drawPanels(lattice, size, shown, scale, label, !rows[row + 1]?.[column]);
    }),
  );
  return above(...drawn.map((groups) => beside(...groups)));
}

/** The largest box within these pixels in which a length is the same along x and y. */
export function panelSize({ x, y }: Lattice, mostWidth: number, mostHeight = mostWidth): Size {
  const [across, up] = [x[1] - x[0], y[1] - y[0]];
  const perUnit = Math.min(mostWidth / across, mostHeight / up);
  return { width: across * perUnit, height: up * perUnit };
}

/** Fields side by side, then their colour bar. */
export function drawPanels(
  lattice: Lattice,
  size: Size,
  panels: Panel[],
  scale: ColourScale,
  label: string,
  withXLabels = true,
): Drawing {
  const drawn = panels.map((panel, column) => drawPanel(lattice, size, panel, scale, withXLabels, column === 0));
  return beside(...drawn, colourBar(scale, label, TOP, Math.max(size.height, SHORTEST_BAR)));
}

function drawPanel(
  { x, y, unit, columns }: Lattice,
  { width, height }: Size,
  { title, pixels }: Panel,
  { map, domain }: ColourScale,
  withXLabels: boolean,
  withYLabels: boolean,
): Drawing {
  const spare = Math.max(0, textWidth(title) - width) / 2;
  const margins = {
    marginTop: TOP,
    marginRight: GAP + spare,
    marginBottom: withXLabels ? BOTTOM : GAP,
    marginLeft: Math.max(withYLabels ? LEFT : GAP / 2, spare),
  };
  const axis = (name: string, labelled: boolean, length: number) => ({
    ticks: Math.max(2, length / 55),
    tickSize: 4,
    ...(labelled ? { label: `${name} (${unit})`, labelAnchor: 'center' as const } : { text: null, label: null }),
    labelArrow: 'none' as const,
  });
  const axes = drawPlot({
    ...margins,
    width: margins.marginLeft + width + margins.marginRight,
    height: margins.marginTop + height + margins.marginBottom,
    x: { domain: x },
    y: { domain: y },
    marks: [frame(), axisX(axis('x', withXLabels, width)), axisY(axis('y', withYLabels, height))],
  });
  const left = margins.marginLeft;
  const levels = toLevels(pixels, domain);
  const picture = image('field', levels, columns.length, map, { x: left, y: TOP, width, height });
  return {
    ...axes,
    masked: levels.includes(MASKED),
    body: html`${picture}${axes.body}<text x="${left + width / 2}" y="${TOP - 7}">${title}</text>`,
  };
}
