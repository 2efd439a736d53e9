import { axisY, frame } from '@observablehq/plot';
import { scaleLinear } from 'd3';
import { html, type Markup } from '../html.ts';
import { type ColourScale, PALETTES } from './colours.ts';
import { type Drawing, drawPlot, INK, textWidth } from './drawing.ts';
import { image } from './image.ts';
import { MASKED } from './levels.ts';

const WIDTH = 12;
const TIP = 7;
const LEAST_ROOM = 80;

/** An upright bar that starts `top` pixels down. An end is pointed where values lie beyond it. */
export function colourBar({ map, domain, extent }: ColourScale, label: string, top: number, length: number): Drawing {
  const height = Math.max(length, textWidth(label));
  const box = { x: 0, y: top + TIP, width: WIDTH, height: height - 2 * TIP };
  const count = Math.max(3, height / 45);
  const [ticks, tickFormat] = [
    scaleLinear(domain, [0, 1]).ticks(count),
    scaleLinear(domain, [0, 1]).tickFormat(count, 'f'),
  ];
  const labelX = WIDTH + 25 + Math.max(...ticks.map((tick) => textWidth(tickFormat(tick))));
  // Room to spare keeps the sheets' columns in line, however long their numbers are.
  const width = Math.max(LEAST_ROOM, labelX + 8);
  const axis = drawPlot({
    width,
    height: top + height,
    marginTop: box.y,
    marginRight: width - WIDTH,
    marginBottom: TIP,
    marginLeft: 0,
    y: { domain },
    marks: [frame({ strokeWidth: 0.6 }), axisY(ticks, { anchor: 'right', tickSize: 3, tickFormat, label: null })],
  });
  const tip = (level: number, y: number, rise: number): Markup =>
    html`<path d="M0,${y}l${WIDTH / 2},${-rise}l${WIDTH / 2},${rise}" fill="rgb(${PALETTES[map][level].join()})"
 stroke="${INK}" stroke-width="0.6"/>`;
  const levels = Uint8Array.from({ length: MASKED }, (_, row) => MASKED - 1 - row);
  const body = html`${image('colours', levels, 1, map, box)}${extent[1] > domain[1] && tip(MASKED - 1, box.y, TIP)}
${extent[0] < domain[0] && tip(0, box.y + box.height, -TIP)}${axis.body}
<text transform="translate(${labelX},${top + height / 2}) rotate(-90)">${label}</text>`;
  return { ...axis, body };
}
