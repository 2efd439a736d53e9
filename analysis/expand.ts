import type { Frames, LinearMap } from '../schemas/flow.ts';

/** The frames `offset + L·c` for (row, size) coefficients. */
export function expand(map: LinearMap, coefficients: Float32Array): Frames {
  const frames = map.apply(coefficients);
  for (const component of ['u', 'v'] as const) {
    const [values, offset] = [frames[component], map.offset[component]];
    for (let start = 0; start < values.length; start += offset.length) {
      for (let point = 0; point < offset.length; point++) values[start + point] += offset[point];
    }
  }
  return frames;
}
