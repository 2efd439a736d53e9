import { type PlotOptions, plot } from '@observablehq/plot';
import { parseHTML } from 'linkedom/worker';
import { html, Markup } from '../html.ts';

/** SVG elements within a box whose corner is the origin. Sizes are CSS pixels. */
export interface Drawing {
  width: number;
  height: number;
  body: Markup;
  /** Whether it shows a field with invalid points. */
  masked?: boolean;
}

export const INK = '#1c2430';

const FONT_SIZE = 13;

// All three have the same letter widths, so a figure keeps its layout on any machine.
const FONTS = 'Arimo, Arial, Helvetica, sans-serif';
const PADDING = 6;

const { document } = parseHTML('<html></html>') as unknown as Window;

/** One Observable Plot, without the style sheet and inherited colours that drawing programs misread. */
export function drawPlot(options: PlotOptions & { width: number; height: number }): Drawing {
  const svg = plot({ ...options, document, figure: false });
  svg.querySelector('style')?.remove();
  const body = new Markup(svg.innerHTML.replaceAll('="currentColor"', `="${INK}"`));
  return { width: options.width, height: options.height, body };
}

export function beside(...parts: Drawing[]): Drawing {
  let width = 0;
  const placed = parts.map((part) => {
    width += part.width;
    return moved(part, width - part.width, 0);
  });
  return { width, height: Math.max(...parts.map(({ height }) => height)), ...joined(parts, placed) };
}

export function above(...parts: Drawing[]): Drawing {
  let height = 0;
  const placed = parts.map((part) => {
    height += part.height;
    return moved(part, 0, height - part.height);
  });
  return { width: Math.max(...parts.map(({ width }) => width)), height, ...joined(parts, placed) };
}

/** A whole SVG document, which can also stand in a page. */
export function toSvg(drawing: Drawing, title: string): Markup {
  const [width, height] = [drawing.width, drawing.height].map((size) => Math.ceil(size + 2 * PADDING));
  return html`<svg xmlns="http://www.w3.org/2000/svg" xmlns:xlink="http://www.w3.org/1999/xlink" width="${width}"
 height="${height}" viewBox="0 0 ${width} ${height}" role="img" aria-label="${title}" font-family="${FONTS}"
 font-size="${FONT_SIZE}" fill="${INK}" text-anchor="middle"><rect width="${width}" height="${height}" fill="white"/>
${moved(drawing, PADDING, PADDING)}</svg>`;
}

/** On the generous side, as no font is measured. */
export function textWidth(text: string): number {
  return text.length * FONT_SIZE * 0.54;
}

function joined(parts: Drawing[], placed: Markup[]): Pick<Drawing, 'body' | 'masked'> {
  return { body: html`${placed}`, masked: parts.some(({ masked }) => masked) };
}

function moved({ body }: Drawing, x: number, y: number): Markup {
  return html`<g transform="translate(${x},${y})">${body}</g>`;
}
