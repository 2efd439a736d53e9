import { pointsOf } from '../schemas/artifacts/flow.ts';
import type { Mask } from '../schemas/dataset.ts';
import { byName, mapValues, namesOf } from '../schemas/fields.ts';
import type { Flow, Frames, Linear, LinearMap } from '../schemas/flow.ts';
import { MomentSums } from './statistics.ts';

const BATCH_POINTS = 1 << 20;

/** Cuts `frames` frames into runs of a few megabytes, as `[start, count]`. */
export function* batchesOf(frames: number, points: number, batchPoints = BATCH_POINTS): Generator<[number, number]> {
  const size = Math.ceil(batchPoints / points);
  for (let start = 0; start < frames; start += size) yield [start, Math.min(size, frames - start)];
}

/** One frame after another. */
export async function* eachFrame({ grid, t, read }: Flow): AsyncGenerator<Frames> {
  const points = pointsOf(grid);
  for (const [start, count] of batchesOf(t.length, points)) {
    const frames = await read(start, count);
    for (let frame = 0; frame < count; frame++) yield sliceFrames(frames, points, frame);
  }
}

/** A view of some of the frames, and no copy. */
export function sliceFrames(frames: Frames, points: number, start: number, count = 1): Frames {
  return mapValues(frames, (values) => values.subarray(start * points, (start + count) * points));
}

export function joinFrames(parts: Frames[]): Frames {
  return parts.length === 1 ? parts[0] : mapValues(parts[0], (_, name) => joined(parts.map((part) => part[name])));
}

export function joined(parts: Float32Array[]): Float32Array {
  const whole = new Float32Array(parts.reduce((length, part) => length + part.length, 0));
  let at = 0;
  for (const part of parts) {
    whole.set(part, at);
    at += part.length;
  }
  return whole;
}

/** A copy of `width` columns, from `first` on, of rows that are `rowLength` long. */
export function someColumns(values: Float32Array, rowLength: number, first: number, width: number): Float32Array {
  const columns = new Float32Array((values.length / rowLength) * width);
  for (let at = 0, from = first; at < columns.length; at += width, from += rowLength) {
    columns.set(values.subarray(from, from + width), at);
  }
  return columns;
}

/** The flow that has only the given frames, which are ascending. */
export function pickFrames(flow: Flow, frames: ArrayLike<number>): Flow {
  const { grid, fields, t, read, uncertainty, outOfRange, missedMoments } = flow;
  const picking =
    (source: Flow['read']): Flow['read'] =>
    async (start, count, wanted) => {
      const runs: Frames[] = [];
      for (let first = start, next = start + 1; first < start + count; next++) {
        if (next < start + count && frames[next] === frames[next - 1] + 1) continue;
        runs.push(await source(frames[first], next - first, wanted));
        first = next;
      }
      return joinFrames(runs);
    };
  return {
    grid,
    fields,
    t: Float64Array.from(frames, (frame) => t[frame]),
    read: picking(read),
    uncertainty: uncertainty && picking(uncertainty),
    outOfRange: outOfRange && Uint8Array.from(frames, (frame) => outOfRange[frame]),
    missedMoments,
  };
}

/** The flow that has only the named fields. */
export function pickFields(flow: Flow, names: readonly string[]): Flow {
  const kept = namesOf(flow.fields).filter((name) => names.includes(name));
  const picking =
    (source: Flow['read']): Flow['read'] =>
    async (start, count) => {
      const frames = await source(start, count, kept);
      return byName(kept, (name) => frames[name]);
    };
  const { grid, t, read, uncertainty } = flow;
  const fields = flow.fields.filter(({ name }) => kept.includes(name));
  return { grid, fields, t, read: picking(read), uncertainty: uncertainty && picking(uncertainty) };
}

/** Reads as a flow whose every frame is `frame`. */
export function steady(frame: Frames): Flow['read'] {
  return async (_start, count) => mapValues(frame, (values) => joined(new Array(count).fill(values)));
}

/** `frame` times each of the factors. */
export function multiples(frame: Frames, factors: Float32Array): Frames {
  return mapValues(frame, (values) => {
    const products = new Float32Array(factors.length * values.length);
    for (let at = 0, row = 0; row < factors.length; row++) {
      for (let point = 0; point < values.length; point++) products[at++] = factors[row] * values[point];
    }
    return products;
  });
}

/** The frames `offset + L·c` for (row, size) coefficients. */
export function expand(map: Pick<LinearMap, 'offset' | 'apply'>, coefficients: Float32Array): Frames {
  return mapValues(map.apply(coefficients), (values, name) => {
    const offset = map.offset[name];
    for (let start = 0; start < values.length; start += offset.length) {
      for (let point = 0; point < offset.length; point++) values[start + point] += offset[point];
    }
    return values;
  });
}

export async function meanCoefficients({ map, coefficients }: Linear, frames: number): Promise<Float32Array> {
  const sums = new MomentSums(map.size);
  for (const [start, count] of batchesOf(frames, map.size)) sums.add(await coefficients(start, count));
  return sums.mean();
}

/** Sets `frames` to `filler` at the points where the one frame `mask` is NaN, and returns them. */
export function maskedLike(frames: Frames, mask: Frames, filler = Number.NaN): Frames {
  return mapValues(frames, (values, name) => {
    const points = mask[name].length;
    for (let point = 0; point < points; point++) {
      if (Number.isNaN(mask[name][point])) for (let at = point; at < values.length; at += points) values[at] = filler;
    }
    return values;
  });
}

/** The flow with NaN in place of the values that a mask lists. */
export function withoutMasked({ grid, fields, t, read }: Flow, { starts, places }: Mask): Flow {
  const points = pointsOf(grid);
  const masked: Flow['read'] = async (start, count, wanted) => {
    const frames = await read(start, count, wanted);
    for (let frame = 0; frame < count; frame++) {
      for (const place of places.subarray(starts[start + frame], starts[start + frame + 1])) {
        const values = frames[fields[Math.floor(place / points)].name];
        if (values) values[frame * points + (place % points)] = Number.NaN;
      }
    }
    return frames;
  };
  return { grid, fields, t, read: masked };
}
