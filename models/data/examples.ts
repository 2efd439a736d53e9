import type { Split } from '../../schemas/artifacts/dataset.ts';
import type { Dataset } from '../../schemas/dataset.ts';
import type { Frames } from '../../schemas/flow.ts';
import { mirrorFrames, mirrorPressure } from './mirror.ts';
import type { Samples } from './resample.ts';

const BATCH_VECTORS = 1 << 20;

export interface Examples {
  /** The place of the batch's first example among all those of its split. */
  index: number;
  count: number;
  frames: Frames;
  /** (example, channel). */
  cp: Float32Array;
}

export type ExampleSource = Pick<Dataset, 'grid' | 'splits' | 'mirror' | 'channels' | 'cp' | 'read'>;

/** Only training sees mirror images: the other splits stay as they were measured. */
export function countExamples({ splits, mirror }: Pick<ExampleSource, 'splits' | 'mirror'>, split: Split): number {
  return splits[split].count * (mirror && split === 'train' ? 2 : 1);
}

/** A split's frames in batches of a few megabytes and then, for training, their mirror images in the same order. */
export async function* readExamples(data: ExampleSource, split: Split): AsyncGenerator<Examples> {
  const { grid, mirror, channels } = data;
  const { start, count: total } = data.splits[split];
  const batch = Math.ceil(BATCH_VECTORS / (grid.x.length * grid.y.length));
  for (let index = 0; index < countExamples(data, split); ) {
    const first = start + (index % total);
    const count = Math.min(batch, start + total - first);
    const frames = await data.read(first, count);
    const cp = data.cp.subarray(first * channels, (first + count) * channels);
    yield mirror && index >= total
      ? { index, count, frames: mirrorFrames(frames, grid.x.length, mirror), cp: mirrorPressure(cp, mirror) }
      : { index, count, frames, cp };
    index += count;
  }
}

/** The pressure record up to the last training snapshot, which is all that anything may be fitted on. */
export function trainingRecord({ record, positions, splits, channels }: Dataset): Samples {
  const samples = Math.min(record.samples, Math.round(positions[splits.train.count - 1]) + 1);
  return { cp: record.cp.subarray(0, samples * channels), samples };
}
