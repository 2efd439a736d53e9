import type { Grid } from '../../schemas/artifacts/flow.ts';
import { InputError } from '../../schemas/errors.ts';

/** Of the spacing, for coordinates that two programs rounded differently. */
const TOLERANCE = 0.05;

/** `grids` holds two grids, under the names that the message calls them by. */
export function checkSameGrid(grids: Record<string, Grid>): void {
  const [[nameA, a], [nameB, b]] = Object.entries(grids);
  const sameUnits = a.lengthUnit === b.lengthUnit && a.velocityUnit === b.velocityUnit;
  if (sameUnits && isSameAxis(a.x, b.x) && isSameAxis(a.y, b.y)) return;
  throw new InputError(
    `The grids differ: ${nameA} has ${describe(a)}, and ${nameB} has ${describe(b)}. ` +
      'Ingest both from one PIV grid, with the same `crop` and units.',
  );
}

function isSameAxis(a: number[], b: number[]): boolean {
  const spacing = (a[a.length - 1] - a[0]) / Math.max(1, a.length - 1);
  return a.length === b.length && a.every((value, index) => Math.abs(value - b[index]) <= TOLERANCE * spacing);
}

function describe({ x, y, lengthUnit, velocityUnit }: Grid): string {
  const span = (axis: number[]) => [axis[0], axis[axis.length - 1]].map((end) => +end.toPrecision(5)).join(' to ');
  return `${x.length} × ${y.length} vectors in ${velocityUnit} over x ${span(x)} and y ${span(y)} ${lengthUnit}`;
}
