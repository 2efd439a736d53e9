import type { Grid } from '../../schemas/artifacts/flow.ts';
import { InputError } from '../../schemas/errors.ts';
import type { Frames } from '../../schemas/flow.ts';
import type { PivSettings } from '../../schemas/steps/ingest-piv.ts';
import type { CommonGrid } from './common-grid.ts';
import type { Snapshot } from './snapshot.ts';

/** The part of a series' grid that is kept, with y turned upward, and the sums over the vectors shown in it. */
export class View {
  readonly grid: Grid;
  readonly sums = { vectors: 0, u: 0, v: 0, x: 0, y: 0 };
  /** For each column and row of the view, its index on the series' grid. */
  private readonly columns: number[];
  private readonly rows: number[];
  private readonly upward: number;
  private readonly frame: Frames;

  constructor({ x, y, calibration: { lengthUnit, velocityUnit } }: CommonGrid, { crop, yAxis }: PivSettings) {
    this.upward = yAxis === 'down' ? -1 : 1;
    const heights = y.map((value) => this.upward * value + 0);
    this.columns = kept('x', x, crop?.x, lengthUnit);
    this.rows = kept('y', heights, crop?.y, lengthUnit);
    this.grid = {
      x: this.columns.map((column) => x[column]),
      y: this.rows.map((row) => heights[row]),
      lengthUnit,
      velocityUnit,
    };
    const points = this.columns.length * this.rows.length;
    this.frame = { u: new Float32Array(points), v: new Float32Array(points) };
  }

  /** The frame is overwritten by the next call. */
  show(snapshot: Snapshot, corner: { column: number; row: number }, scale: number): Frames {
    const { u, v } = this.frame;
    u.fill(Number.NaN);
    v.fill(Number.NaN);
    const shift = this.columns[0] - corner.column;
    const [first, end] = [Math.max(0, -shift), Math.min(this.columns.length, snapshot.x.length - shift)];
    for (const [row, gridRow] of this.rows.entries()) {
      const ownRow = gridRow - corner.row;
      if (ownRow >= 0 && ownRow < snapshot.y.length)
        this.copyRow(snapshot, ownRow * snapshot.x.length + shift, row, first, end, scale);
    }
    return this.frame;
  }

  private copyRow(snapshot: Snapshot, from: number, row: number, first: number, end: number, scale: number): void {
    const [{ u, v }, { u: ownU, v: ownV }, { x, y }] = [this.frame, snapshot, this.grid];
    const to = row * x.length;
    const scaleV = scale * this.upward;
    let vectors = 0;
    let sumU = 0;
    let sumV = 0;
    let sumX = 0;
    for (let column = first; column < end; column++) {
      // Adding 0 turns −0 into 0, so that how a file spells zero does not change the artifact.
      const along = ownU[from + column] * scale + 0;
      if (Number.isNaN(along)) continue;
      const across = ownV[from + column] * scaleV + 0;
      u[to + column] = along;
      v[to + column] = across;
      vectors++;
      sumU += along;
      sumV += across;
      sumX += x[column];
    }
    const { sums } = this;
    sums.vectors += vectors;
    sums.u += sumU;
    sums.v += sumV;
    sums.x += sumX;
    sums.y += vectors * y[row];
  }
}

/** The indices of the coordinates within the range, in ascending order of coordinate. */
function kept(name: string, axis: number[], range: number[] | undefined, unit: string): number[] {
  const ascending = [...axis.keys()].sort((a, b) => axis[a] - axis[b]);
  if (!range) return ascending;
  // Coordinates that were stored in single precision miss a round limit by a little.
  const slack = 1e-4 * Math.abs(axis[1] - axis[0]);
  const [low, high] = [Math.min(...range) - slack, Math.max(...range) + slack];
  const inside = ascending.filter((index) => axis[index] >= low && axis[index] <= high);
  if (inside.length >= 2) return inside;
  throw new InputError(
    `\`crop.${name}\` keeps ${inside.length} of the grid's lines. The field has ${name} from ${axis[ascending[0]]} to ` +
      `${axis[ascending[axis.length - 1]]} ${unit}: give the range in ${unit}.`,
  );
}
