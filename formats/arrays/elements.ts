import type { Values } from './array.ts';
import { ByteReader } from './byte-reader.ts';

/** NumPy's names: a kind and a size in bytes. */
const VIEWS = {
  b1: Uint8Array,
  u1: Uint8Array,
  i1: Int8Array,
  u2: Uint16Array,
  i2: Int16Array,
  u4: Uint32Array,
  i4: Int32Array,
  u8: BigUint64Array,
  i8: BigInt64Array,
  f2: Uint16Array,
  f4: Float32Array,
  f8: Float64Array,
};

export type ElementType = keyof typeof VIEWS;

export interface Elements {
  type: ElementType;
  bigEndian: boolean;
}

export function isElementType(name: string): name is ElementType {
  return Object.hasOwn(VIEWS, name);
}

export function bytesPerElement(type: ElementType): number {
  return VIEWS[type].BYTES_PER_ELEMENT;
}

/** `total` elements that start `start` bytes into a stream, `count` at a time. */
export async function* readElements(
  stream: AsyncIterable<Uint8Array>,
  start: number,
  elements: Elements,
  total: number,
  count: number,
): AsyncGenerator<Values> {
  const reader = new ByteReader(stream);
  try {
    await reader.skip(start);
    for (let done = 0; done < total; done += count) {
      yield decodeElements(await reader.take(Math.min(count, total - done) * bytesPerElement(elements.type)), elements);
    }
  } finally {
    await reader.close();
  }
}

/** `bytes` must own its memory, which this reuses. */
export function decodeElements(bytes: Buffer, { type, bigEndian }: Elements): Values {
  const size = bytesPerElement(type);
  if (bigEndian && size > 1) bytes[`swap${8 * size}` as 'swap16' | 'swap32' | 'swap64']();
  const view = new VIEWS[type](bytes.buffer as ArrayBuffer);
  return type === 'f2' ? fromHalves(view as Uint16Array) : toValues(view);
}

function toValues(view: ArrayLike<number> | BigInt64Array | BigUint64Array): Values {
  if (view instanceof Float32Array || view instanceof Float64Array) return view;
  if (view instanceof BigInt64Array || view instanceof BigUint64Array) return Float64Array.from(view, Number);
  return new Float64Array(view);
}

let halves: Float32Array | undefined;

function fromHalves(bits: Uint16Array): Float32Array {
  halves ??= new Float32Array(1 << 16).map((_, pattern) => halfValue(pattern));
  const values = new Float32Array(bits.length);
  for (let index = 0; index < bits.length; index++) values[index] = halves[bits[index]];
  return values;
}

function halfValue(bits: number): number {
  const sign = bits >> 15 ? -1 : 1;
  const exponent = (bits >> 10) & 31;
  const fraction = bits & 1023;
  if (exponent === 31) return fraction ? Number.NaN : sign * Number.POSITIVE_INFINITY;
  return sign * (exponent ? 1024 + fraction : 2 * fraction) * 2 ** (exponent - 25);
}
