import type { Flow, Frames } from '../schemas/flow.ts';

const BATCH_VALUES = 1 << 20;

/** The flow that has only the given frames, which are ascending. */
export function pickFrames({ grid, t, read, uncertainty, outOfRange }: Flow, frames: readonly number[]): Flow {
  const points = grid.x.length * grid.y.length;
  const picking = (source: Flow['read']) => async (start: number, count: number) => {
    if (frames[start + count - 1] - frames[start] === count - 1) return source(frames[start], count);
    const picked: Frames = { u: new Float32Array(count * points), v: new Float32Array(count * points) };
    for (let index = 0; index < count; index++) {
      const { u, v } = await source(frames[start + index], 1);
      picked.u.set(u, index * points);
      picked.v.set(v, index * points);
    }
    return picked;
  };
  return {
    grid,
    t: Float64Array.from(frames, (frame) => t[frame]),
    read: picking(read),
    uncertainty: uncertainty && picking(uncertainty),
    outOfRange: outOfRange && Uint8Array.from(frames, (frame) => outOfRange[frame]),
  };
}

/** One frame after another, read a few megabytes at a time. */
export async function* eachFrame({ grid, t, read }: Flow): AsyncGenerator<Frames> {
  const points = grid.x.length * grid.y.length;
  const step = Math.ceil(BATCH_VALUES / points);
  for (let start = 0; start < t.length; start += step) {
    const { u, v } = await read(start, Math.min(step, t.length - start));
    for (let at = 0; at < u.length; at += points)
      yield { u: u.subarray(at, at + points), v: v.subarray(at, at + points) };
  }
}
