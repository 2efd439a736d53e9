import { writeFile } from 'node:fs/promises';
import { extname } from 'node:path';
import type { Figure } from '../figures/figure.ts';
import { toSvg } from '../plot/drawing.ts';
import { rasterize } from '../plot/rasterize.ts';

// A figure of a page's width then has more than the 300 dots per inch that journals ask for.
const PNG_ZOOM = 3;

/** Fields have every point of their grid, unlike those in the page. */
export async function figureSvg(figure: Figure): Promise<string> {
  return toSvg(await figure.draw(Number.POSITIVE_INFINITY), figure.title).text;
}

/** As SVG or PNG, by the path's extension. */
export function writePicture(path: string, svg: string): Promise<void> {
  return writeFile(path, extname(path).toLowerCase() === '.png' ? rasterize(svg, PNG_ZOOM).asPng() : svg);
}
