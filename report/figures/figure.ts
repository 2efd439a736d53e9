import type { Drawing } from '../plot/drawing.ts';

/** Describing a figure is cheap. Its data is read only when it is drawn. */
export interface Figure {
  /** What `--figure` takes. It is unique among the figures of one result. */
  name: string;
  title: string;
  caption: string;
  /** Fields are thinned to at most this many pixels a side. */
  draw(mostPixelsASide: number): Promise<Drawing>;
}

export const MASK_NOTE = 'Grey marks points without a valid vector.';

export const COMPONENTS = ['u', 'v'] as const;

/** The streamwise velocity varies about the free stream, and the other about zero. */
export const COMPONENT_MAPS = { u: 'level', v: 'signed' } as const;

export function timeLabel(timed: boolean): string {
  return timed ? 't (s)' : 'Frame';
}

export function timeText(t: number, timed: boolean): string {
  return timed ? `t = ${t.toFixed(4)} s` : `frame ${t}`;
}

export function squared(unit: string): string {
  return unit.replace(/[a-z]+/g, '$&²');
}
