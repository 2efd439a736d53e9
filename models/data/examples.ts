import type { Split } from '../../schemas/artifacts/dataset.ts';
import type { Dataset } from '../../schemas/dataset.ts';
import type { Frames } from '../../schemas/flow.ts';
import { mirrorFrames, mirrorPressure } from './mirror.ts';
import type { Samples } from './resample.ts';

const BATCH_VECTORS = 1 << 22;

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

/** A split's frames in batches of some 30 MB and then, for training, their mirror images in the same order. */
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

/** Any run of the training examples, in the order of `readExamples`. */
export async function readTraining(data: ExampleSource, start: number, count: number): Promise<Frames> {
  const measured = data.splits.train.count;
  if (!data.mirror || start + count <= measured) return data.read(start, count);
  if (start >= measured) return mirrorFrames(await data.read(start - measured, count), data.grid.x.length, data.mirror);
  const head = await readTraining(data, start, measured - start);
  const tail = await readTraining(data, measured, start + count - measured);
  return { u: joined(head.u, tail.u), v: joined(head.v, tail.v) };
}

export function joined(first: Float32Array, second: Float32Array): Float32Array {
  const both = new Float32Array(first.length + second.length);
  both.set(first);
  both.set(second, first.length);
  return both;
}

/** The pressure record up to the last training snapshot, which is all that anything may be fitted on. */
export function trainingRecord({ record, positions, splits, channels }: Dataset): Samples {
  const samples = Math.min(record.samples, Math.round(positions[splits.train.count - 1]) + 1);
  return { cp: record.cp.subarray(0, samples * channels), samples };
}
