import { encode } from 'fast-png';
import { html, type Markup } from '../html.ts';
import { type ColourMap, PALETTES } from './colours.ts';

type Box = { x: number; y: number; width: number; height: number };

/** A picture of one byte a pixel, stretched over a box. `role` becomes its class. */
export function image(role: string, levels: Uint8Array, columns: number, map: ColourMap, box: Box): Markup {
  const png = encode({
    width: columns,
    height: levels.length / columns,
    data: levels,
    channels: 1,
    palette: PALETTES[map],
  });
  return html`<image class="${role}" x="${box.x}" y="${box.y}" width="${box.width}" height="${box.height}"
 preserveAspectRatio="none" xlink:href="data:image/png;base64,${Buffer.from(png).toString('base64')}"/>`;
}
