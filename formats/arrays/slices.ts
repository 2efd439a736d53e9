import { closeSync, mkdtempSync, openSync, readSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { type StoredArray, sizeOf, toRowMajor, type Values } from './array.ts';

const TILE_VALUES = 1 << 21;

/**
 * The slices of an array along its first or last axis, each with its last axis varying fastest.
 * Memory stays bounded whichever way the file is ordered.
 */
export async function* slicesOf(array: StoredArray, along: 'first' | 'last', scratch: string): AsyncGenerator<Values> {
  const shape = along === 'first' ? array.shape.slice(1) : array.shape.slice(0, -1);
  const isSlowest = array.columnMajor === (along === 'last');
  for await (const slice of isSlowest ? array.chunks(sizeOf(shape)) : transposed(array, sizeOf(shape), scratch)) {
    yield array.columnMajor ? toRowMajor(slice, shape) : slice;
  }
}

/**
 * Here the file holds each point's whole history in turn. A tile of points at a time is turned round on disk, and
 * then a few slices at a time are collected from all tiles.
 */
async function* transposed(array: StoredArray, points: number, scratch: string): AsyncGenerator<Float32Array> {
  const count = sizeOf(array.shape) / points;
  const step = sizeOf(array.columnMajor ? array.shape.slice(0, -1) : array.shape.slice(1));
  const folder = mkdtempSync(join(scratch, 'tiles-'));
  const file = openSync(join(folder, 'tiles'), 'w+');
  try {
    const widths: number[] = [];
    for await (const tile of array.chunks(step * Math.ceil(TILE_VALUES / step))) {
      widths.push(tile.length / count);
      writeFileSync(file, toRowMajor(new Float32Array(tile), [count, tile.length / count]));
    }
    const together = Math.ceil(TILE_VALUES / points);
    for (let first = 0; first < count; first += together) {
      const slices = Array.from({ length: Math.min(together, count - first) }, () => new Float32Array(points));
      let point = 0;
      for (const width of widths) {
        const piece = new Float32Array(slices.length * width);
        readSync(file, piece, 0, piece.byteLength, 4 * (point * count + first * width));
        for (const [index, slice] of slices.entries())
          slice.set(piece.subarray(index * width, (index + 1) * width), point);
        point += width;
      }
      yield* slices;
    }
  } finally {
    closeSync(file);
    rmSync(folder, { recursive: true });
  }
}
