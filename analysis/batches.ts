import type { Flow } from '../schemas/flow.ts';

const BATCH_VECTORS = 1 << 21;

/** Cuts a flow's frames into runs of a few megabytes, as `[start, count]`. */
export function* batchesOf({ grid, t }: Pick<Flow, 'grid' | 't'>): Generator<[number, number]> {
  const size = Math.ceil(BATCH_VECTORS / (grid.x.length * grid.y.length));
  for (let start = 0; start < t.length; start += size) yield [start, Math.min(size, t.length - start)];
}
