/** What turns a frequency into a Strouhal number. */
export interface Scales {
  speedMs?: number;
  referenceLengthM?: number;
}

/** Position in metres, outward unit normal, and the length of wall in metres that the tap stands for. */
export interface Tap {
  x: number;
  y: number;
  nx: number;
  ny: number;
  length: number;
}

export interface PressureMeta extends Scales {
  samples: number;
  /** One name per column. */
  channels: string[];
  unit: 'cp' | 'none';
  /** Absent when the record has no clock: `t` then counts samples. */
  rateHz?: number;
  taps?: Tap[];
}
