import type { Scales } from './pressure.ts';

export interface Grid {
  /** Ascending. */
  x: number[];
  y: number[];
  lengthUnit: 'm' | 'px';
  velocityUnit: 'm/s' | 'px';
}

export interface FlowMeta extends Scales {
  grid: Grid;
  frames: number;
  /** False when neither the spec nor the files gave a clock: `t` then counts frames. */
  timed: boolean;
  /** `frames` holds every vector. The others hold what a latent space expands on demand. */
  storage: 'frames' | 'coefficients' | 'latent';
}
