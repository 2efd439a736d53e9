import type { Flow, Frames } from '../schemas/flow.ts';

/** Reads as a flow whose every frame is `frame`. */
export function steady(frame: Frames): Flow['read'] {
  return async (_start, count) => ({ u: repeated(frame.u, count), v: repeated(frame.v, count) });
}

function repeated(field: Float32Array, count: number): Float32Array {
  const fields = new Float32Array(count * field.length);
  for (let index = 0; index < count; index++) fields.set(field, index * field.length);
  return fields;
}
