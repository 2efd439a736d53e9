import type { Frames } from '../../schemas/flow.ts';

/** Σ‖vector − reference‖² for one of `frames`, over the vectors that are valid in both. */
export function squaredDistance({ u, v }: Frames, reference: Frames, frame = 0): number {
  const points = reference.u.length;
  let total = 0;
  for (let point = 0, at = frame * points; point < points; point++, at++) {
    const squared = (u[at] - reference.u[point]) ** 2 + (v[at] - reference.v[point]) ** 2;
    if (!Number.isNaN(squared)) total += squared;
  }
  return total;
}
