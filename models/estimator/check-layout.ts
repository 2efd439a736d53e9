import type { Grid } from '../../schemas/artifacts/flow.ts';
import { InputError } from '../../schemas/errors.ts';

interface Layout {
  grid: Grid;
  channels: number;
}

/** Refuses a dataset on another grid, or with another number of taps, than `what` was trained on. */
export function checkSameLayout(data: Layout, trained: Layout, what: string): void {
  const describe = ({ grid: { x, y, lengthUnit }, channels }: Layout): string => {
    const span = (axis: number[]): string =>
      [axis[0], axis[axis.length - 1]].map((end) => +end.toPrecision(4)).join(' to ');
    return `${channels} taps and ${x.length} × ${y.length} vectors (x ${span(x)}, y ${span(y)} ${lengthUnit})`;
  };
  if (describe(data) === describe(trained)) return;
  throw new InputError(
    `The data have ${describe(data)}, but the ${what} was trained on ${describe(trained)}. Give both the same \`data\`.`,
  );
}
