import { type Grid, pointsOf } from '../../schemas/artifacts/flow.ts';
import type { DerivedName } from '../../schemas/fields.ts';
import { byName, type Field, kindOf, momentPairs, namesOf } from '../../schemas/fields.ts';
import type { Flow, Frames, LinearMap } from '../../schemas/flow.ts';
import { maskedLike, sliceFrames, steady } from '../frames.ts';
import { gradient, vorticity, vorticityUnit } from '../vorticity.ts';
import { type PressureProblem, pressureSolver, REACH } from './pressure.ts';

/** Of the vorticity of all of a compact flow's shapes. */
const MOST_SHAPE_VALUES = 1 << 26;

export function derivedFields(names: readonly DerivedName[], grid: Grid): Field[] {
  const rate = vorticityUnit(grid);
  const units = { vorticity: rate, swirl: rate, q: rate === '1/s' ? kindOf('q').unit : `(${rate})²`, p: 'Pa' };
  return names.map((name) => ({ name, unit: units[name] }));
}

/** The flow with more fields, which are worked out whenever they are read. `p` needs `problem`. */
export async function withDerived(flow: Flow, names: readonly DerivedName[], problem?: PressureProblem): Promise<Flow> {
  const { grid, t, uncertainty, missedMoments } = flow;
  const points = pointsOf(grid);
  const fields = [...flow.fields, ...derivedFields(names, grid)];
  const linear = await stillLinear(flow, names);
  const pressureOf = problem && pressureSolver(flow, problem);
  // Nothing was measured that could give a derived field a band, or tell how much of it the estimate misses.
  const unknown = new Float32Array(points).fill(Number.NaN);
  const noBands = steady(byName(names, () => unknown));
  return {
    grid,
    fields,
    t,
    async read(start, count, wanted = namesOf(fields)) {
      const needed = names.filter((name) => wanted.includes(name));
      const margin = needed.includes('p') ? REACH : 0;
      const [first, end] = [Math.max(0, start - margin), Math.min(t.length, start + count + margin)];
      const around = await flow.read(first, end - first);
      const frames = sliceFrames(around, points, start - first, count);
      const local = needed.filter((name) => name !== 'p');
      return {
        ...frames,
        ...(local.length > 0 && fromGradients(frames, grid, local)),
        ...(margin > 0 && pressureOf && { p: pressureOf(around, first, start, count) }),
      };
    },
    linear,
    compactPart: linear ? undefined : await compactPartOf(flow, names),
    derived: [...(flow.derived ?? []), ...names],
    uncertainty:
      uncertainty &&
      (async (start, count) => ({ ...(await uncertainty(start, count)), ...(await noBands(start, count)) })),
    scaledBand: flow.scaledBand,
    outOfRange: flow.outOfRange,
    missedMoments: missedMoments && { ...missedMoments, ...byName(Object.keys(momentPairs(names)), () => unknown) },
  };
}

function fromGradients({ u, v }: Frames, grid: Grid, names: DerivedName[]): Frames {
  const [[ux, uy], [vx, vy]] = [gradient(u, grid), gradient(v, grid)];
  const [curl, q, swirl] = [0, 1, 2].map(() => new Float32Array(u.length));
  for (let at = 0; at < curl.length; at++) {
    curl[at] = vx[at] - uy[at];
    q[at] = -(ux[at] * ux[at] + vy[at] * vy[at]) / 2 - uy[at] * vx[at];
    // The imaginary part of the gradient's eigenvalues.
    swirl[at] = Math.sqrt(Math.max(0, -uy[at] * vx[at] - (ux[at] - vy[at]) ** 2 / 4));
  }
  const all: Frames = { vorticity: curl, q, swirl };
  return byName(names, (name) => all[name]);
}

/** The velocities, with the vorticity where that stays compact too. */
async function compactPartOf(flow: Flow, names: readonly DerivedName[]): Promise<Flow | undefined> {
  const part = flow.linear ? flow : flow.compactPart;
  const linear = part && names.includes('vorticity') && (await stillLinear(part, ['vorticity']));
  return linear ? withDerived(part, ['vorticity']) : part;
}

/** Vorticity is linear in the velocity, so a compact flow that gains only that is still decomposed in its coefficients. */
async function stillLinear({ linear, grid }: Flow, names: readonly DerivedName[]): Promise<Flow['linear']> {
  if (!linear || names.some((name) => name !== 'vorticity')) return undefined;
  const [{ map, coefficients }, points] = [linear, pointsOf(grid)];
  if (map.size * points > MOST_SHAPE_VALUES) return undefined;
  const [{ tf }, { rowsOf }, { valuesOf }] = await Promise.all([
    import('../../runtime/tensorflow.ts'),
    import('../algebra/rows-of.ts'),
    import('../algebra/values-of.ts'),
  ]);
  const offset = { ...map.offset, vorticity: vorticity(map.offset, grid) };
  const apply: LinearMap['apply'] = (rows) => {
    const motion = maskedLike(map.apply(rows), map.offset);
    return maskedLike({ ...motion, vorticity: vorticity(motion, grid) }, offset, 0);
  };
  const gram: LinearMap['gram'] = (rows, { vorticity: weight, ...others }) =>
    valuesOf(() => {
      const rest = Object.keys(others).length > 0 ? rowsOf(map.gram(rows, others), map.size) : 0;
      if (!weight) return tf.zeros([rows.length / map.size, map.size]).add(rest);
      const shapes = rowsOf(apply(tf.eye(map.size).dataSync<'float32'>()).vorticity, points);
      return tf.matMul(rowsOf(rows, map.size), tf.matMul(shapes, shapes, false, true).mul(weight)).add(rest);
    });
  return { map: { size: map.size, offset, apply, gram }, coefficients };
}
