/** Bilinear resizing along one axis with half-pixel centres: each target point blends `first` and the one after it. */
export interface AxisResize {
  source: number;
  first: Int32Array;
  /** The weight of the later point. */
  share: Float32Array;
}

/** `source` is at least 2. */
export function axisResize(source: number, target: number): AxisResize {
  const first = new Int32Array(target);
  const share = new Float32Array(target);
  for (let index = 0; index < target; index++) {
    const position = Math.min(Math.max(((index + 0.5) * source) / target - 0.5, 0), source - 1);
    first[index] = Math.min(Math.floor(position), source - 2);
    share[index] = position - first[index];
  }
  return { source, first, share };
}
