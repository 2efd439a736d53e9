import { InputError } from '../../schemas/errors.ts';
import { type Container, readWhole, sizeOf, type Values } from '../arrays/array.ts';
import { LIMITS } from '../limits.ts';
import type { Field, Member } from './array-fields.ts';
import { noGrid } from './axis.ts';
import { type Placement, placePoints } from './placement.ts';

/** What each axis of a field's arrays stands for. */
export interface ArrayLayout {
  /** Absent for a single snapshot. */
  time?: 'first' | 'last';
  frames: number;
  /** Of one component of one snapshot. */
  shape: number[];
  /** Where in a snapshot's values v starts, and how far apart the points are, if one array holds both components. */
  stacking: { offset: number; stride: number };
}

/** The sizes of x, y and t settle the order of the axes. Where they cannot, the format's custom does. */
export function findLayout({ u, v, positions, t }: Field, format: Container['format']): ArrayLayout {
  if (u.shape.join() !== v.shape.join()) {
    throw new InputError(`${describe(u)} and ${describe(v)} differ in size. Save both components on the same grid.`);
  }
  const orders = format === 'mat' ? (['last', 'first'] as const) : (['first', 'last'] as const);
  const layouts = [undefined, ...orders].flatMap((time) => {
    const shape = time === undefined ? u.shape : time === 'first' ? u.shape.slice(1) : u.shape.slice(0, -1);
    const frames = sizeOf(u.shape) / sizeOf(shape);
    const stackings = u === v ? stackingsOf(shape) : [{ shape, stacking: { offset: 0, stride: 1 } }];
    return stackings.map((stacked) => ({ time, frames, ...stacked }));
  });
  const fitting = layouts.filter(({ shape, frames }) => frames > 0 && fitOf(squeeze(shape), positions) > 0);
  const rank = ({ shape, frames }: ArrayLayout): number =>
    (t && sizeOf(t.shape) === frames ? 10 : 0) + fitOf(squeeze(shape), positions);
  const [layout] = fitting.sort((a, b) => rank(b) - rank(a));
  if (!layout) {
    const beside = positions ? ` with ${positions.map(describe).join(' and ')}` : '';
    throw new InputError(
      `${describe(u)}${beside} is no planar vector field. Save u and v as (time, y, x), in one file or with ` +
        '`files: [u.npy, v.npy, x.npy, y.npy]`, or one array as (time, y, x, 2).',
    );
  }
  if (sizeOf(layout.shape) > LIMITS.nodes) throw noGrid(`${layout.shape.join(' × ')} lines`);
  return layout;
}

/** Positions are axes, or a value for each point. With none, the nodes are numbered. */
export async function placeArray({ positions }: Field, layout: ArrayLayout): Promise<Placement> {
  const shape = squeeze(layout.shape);
  const points = sizeOf(shape);
  const count = (length: number): Values => new Float64Array(length).map((_, index) => index);
  const [x, y] = positions ? await Promise.all(positions.map(readWhole)) : [count(shape[1]), count(shape[0])];
  const perPoint = (values: Values, isFast: boolean) => {
    const spread = (_: number, point: number) => values[isFast ? point % shape[1] : Math.floor(point / shape[1])];
    return { values: values.length === points ? values : new Float64Array(points).map(spread), offset: 0, stride: 1 };
  };
  const xIsFast = x.length === shape[1];
  return placePoints(points, perPoint(x, xIsFast), perPoint(y, !xIsFast));
}

/** 0 if a snapshot of this shape cannot lie on these positions, and 2 if it does in the usual way, as (y, x). */
function fitOf(shape: number[], positions: Field['positions']): number {
  if (!positions) return shape.length === 2 ? 2 : 0;
  const [x, y] = positions.map((position) => squeeze(position.shape).join());
  if (shape.length > 2) return 0;
  if ([`${y},${x}`, x === y ? x : undefined].includes(shape.join())) return 2;
  return shape.join() === `${x},${y}` ? 1 : 0;
}

/** Components are the last or first axis of a snapshot: two of them, or three from stereo PIV. */
function stackingsOf(shape: number[]): Pick<ArrayLayout, 'shape' | 'stacking'>[] {
  if (shape.length !== 3) return [];
  const last = { count: shape[2], shape: shape.slice(0, 2), stacking: { offset: 1, stride: shape[2] } };
  const first = { count: shape[0], shape: shape.slice(1), stacking: { offset: shape[1] * shape[2], stride: 1 } };
  return [2, 3].flatMap((components) => [last, first].filter(({ count }) => count === components));
}

const squeeze = (shape: number[]): number[] => shape.filter((length) => length !== 1);
const describe = ({ text, shape }: Member): string => `${text} (${shape.join(' × ')})`;
