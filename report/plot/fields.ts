import { axisX, axisY, frame } from '@observablehq/plot';
import { encode } from 'fast-png';
import { html, type Markup } from '../html.ts';
import { type ColourMap, type ColourScale, colourScale, PALETTES } from './colours.ts';
import { above, beside, type Drawing, drawPlot, INK, textWidth } from './drawing.ts';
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

export interface Panel {
  title: string;
  pixels: Float32Array;
}

export type Size = { width: number; height: number };

const TOP = 24;
const BOTTOM = 42;
const LEFT = 52;
const GAP = 12;
const BAR = { width: 12, leastHeight: 110, tip: 7 };

/** A sheet of fields, given as rows of groups. */
export function drawFields(lattice: Lattice, rows: FieldGroup[][]): Drawing {
  const across = Math.max(...rows.map((groups) => groups.flatMap(({ panels }) => panels).length));
  const size = panelSize(lattice, across === 1 ? 360 : across === 2 && rows[0].length === 1 ? 300 : 220);
  const drawn = rows.map((groups, row) =>
    groups.map(({ label, map, panels }) => {
      const shown = panels.map(({ title, values }) => ({ title, pixels: toPixels(values, lattice) }));
      const scale = colourScale(
        map,
        shown.map(({ pixels }) => pixels),
      );
      return drawPanels(lattice, size, shown, scale, label, row === rows.length - 1);
    }),
  );
  return above(...drawn.map((groups) => beside(...groups)));
}

/** The largest box within `longest` pixels in which a length is the same along x and y. */
export function panelSize({ x, y }: Lattice, longest: number): Size {
  const [across, up] = [x[1] - x[0], y[1] - y[0]];
  const perUnit = longest / Math.max(across, up);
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
  return beside(...drawn, colourBar(scale, label, Math.max(size.height, BAR.leastHeight)));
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
    ticks: Math.max(1, length / 55),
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
  const picture = image('field', levels, columns.length, map, left, TOP, { width, height });
  return {
    ...axes,
    masked: levels.includes(MASKED),
    body: html`${picture}${axes.body}<text x="${left + width / 2}" y="${TOP - 7}">${title}</text>`,
  };
}

/** An end is pointed where values lie beyond it. */
function colourBar({ map, domain, extent }: ColourScale, label: string, length: number): Drawing {
  const [top, bottom] = [TOP + BAR.tip, TOP + length - BAR.tip];
  const axis = drawPlot({
    width: 80,
    height: TOP + length,
    marginTop: top,
    marginBottom: BAR.tip,
    marginLeft: 0,
    marginRight: 80 - BAR.width,
    y: { domain },
    marks: [
      frame({ strokeWidth: 0.6 }),
      axisY({ anchor: 'right', ticks: length / 45, tickSize: 3, label, labelAnchor: 'center', labelArrow: 'none' }),
    ],
  });
  const tip = (level: number, y: number, rise: number): Markup =>
    html`<path d="M0,${y}l${BAR.width / 2},${-rise}l${BAR.width / 2},${rise}" fill="rgb(${PALETTES[map][level].join()})"
 stroke="${INK}" stroke-width="0.6"/>`;
  const levels = Uint8Array.from({ length: MASKED }, (_, row) => MASKED - 1 - row);
  const body = html`${image('colours', levels, 1, map, 0, top, { width: BAR.width, height: bottom - top })}
${extent[1] > domain[1] && tip(MASKED - 1, top, BAR.tip)}${extent[0] < domain[0] && tip(0, bottom, -BAR.tip)}${axis.body}`;
  return { ...axis, body };
}

function image(
  role: string,
  data: Uint8Array,
  width: number,
  map: ColourMap,
  x: number,
  y: number,
  size: Size,
): Markup {
  const png = encode({ width, height: data.length / width, data, channels: 1, palette: PALETTES[map] });
  return html`<image class="${role}" x="${x}" y="${y}" width="${size.width}" height="${size.height}"
 preserveAspectRatio="none" xlink:href="data:image/png;base64,${Buffer.from(png).toString('base64')}"/>`;
}
