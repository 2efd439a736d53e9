import type { DatasetMeta } from './artifacts/dataset.ts';
import type { PressureMeta } from './artifacts/pressure.ts';
import type { Frames } from './flow.ts';

/** Snapshots paired with their pressure. */
export interface Dataset extends DatasetMeta {
  t: Float64Array;
  /** One frame, from the training frames and their mirror images. NaN where fewer than two vectors were measured. */
  mean: Frames;
  /** The standard deviation about `mean`. Always positive and finite. */
  scale: Frames;
  /** (frame, channel): the pressure at each snapshot's instant, unscaled. */
  cp: Float32Array;
  /** The whole record that `cp` was taken from. Its samples are (sample, channel). */
  record: PressureMeta & { cp: Float32Array };
  /** Each snapshot's place in `record`, in samples. */
  positions: Float64Array;
  /** In physical units, with NaN where a vector is invalid. */
  read(start: number, count: number): Promise<Frames>;
}
