import assert from 'node:assert/strict';
import { test } from 'node:test';
import { vorticity } from '../../analysis/vorticity.ts';

const grid = { x: [0, 1, 2, 4], y: [0, 0.5, 1] };
const field = (at) => Float32Array.from(grid.y.flatMap((y) => grid.x.map((x) => at(x, y))));
const rotation = (rate) => ({ u: field((_x, y) => -rate * y), v: field((x) => rate * x) });

test('a rigid anticlockwise rotation has twice its rate everywhere, frame by frame', () => {
  const [slow, fast] = [rotation(1), rotation(3)];
  const frames = { u: Float32Array.of(...slow.u, ...fast.u), v: Float32Array.of(...slow.v, ...fast.v) };
  assert.deepEqual([...vorticity(frames, grid)], [...Array(12).fill(2), ...Array(12).fill(6)]);
});

test('an invalid vector spoils only itself and points left with no neighbour', () => {
  const frames = rotation(1);
  frames.u[1] = frames.v[1] = Number.NaN;
  assert.deepEqual([...vorticity(frames, grid)], [Number.NaN, Number.NaN, ...Array(10).fill(2)]);
});
