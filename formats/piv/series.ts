import type { Grid } from '../../schemas/artifacts/flow.ts';
import { InputError } from '../../schemas/errors.ts';
import type { Frames } from '../../schemas/flow.ts';
import type { PivSettings } from '../../schemas/steps/ingest-piv.ts';
import { calibrationOf } from './calibration.ts';
import { CommonGrid } from './common-grid.ts';
import type { Snapshot } from './snapshot.ts';
import { View } from './view.ts';

export interface Series {
  grid: Grid;
  frames: number;
  /** The files' own times, if each snapshot has one. */
  t?: Float64Array;
  format: string;
  sums: View['sums'];
  warnings: string[];
}

/**
 * Passes the snapshots to `write` as frames on one grid, holding one at a time. Where a later file shows the grid to be
 * wider than the first did, the files are read and `write` is called a second time.
 */
export async function readSeries(
  open: () => AsyncGenerator<Snapshot>,
  settings: PivSettings,
  write: (grid: Grid, frames: AsyncIterable<Frames>) => Promise<unknown>,
  known?: CommonGrid,
): Promise<Series> {
  const snapshots = open();
  try {
    const first: Snapshot = (await snapshots.next()).value;
    const common = known ?? new CommonGrid(first, calibrationOf(first, settings));
    const { x, y } = common;
    const hasGrown = (): boolean => common.x !== x || common.y !== y;
    const view = new View(common, settings);
    const times: (number | undefined)[] = [];
    const warnings = new Set(first.imageAxes && !settings.yAxis ? [mirrorWarning(first.format)] : []);
    async function* frames(): AsyncGenerator<Frames> {
      for (let snapshot: Snapshot | undefined = first; snapshot; snapshot = (await snapshots.next()).value) {
        const calibration = calibrationOf(snapshot, settings);
        const corner = common.include(snapshot, calibration);
        times.push(snapshot.time);
        for (const warning of snapshot.warnings) warnings.add(warning);
        if (!hasGrown()) yield view.show(snapshot, corner, calibration.velocity);
      }
    }
    await write(view.grid, frames());
    if (hasGrown()) return await readSeries(open, settings, write, common);
    const { grid, sums } = view;
    const share = sums.vectors / (times.length * grid.x.length * grid.y.length);
    if (share === 0) throw new InputError(`${first.name}: no vector is valid. ${FLAG_ADVICE}`);
    if (share < 0.25) warnings.add(`Only ${(100 * share).toPrecision(2)} % of the vectors are valid. ${FLAG_ADVICE}`);
    // Some programs stamp every file with the same time.
    const t =
      times.includes(undefined) || (times.length > 1 && new Set(times).size === 1)
        ? undefined
        : Float64Array.from(times as number[]);
    return { grid, frames: times.length, t, format: first.format, sums, warnings: [...warnings, ...common.doubts()] };
  } finally {
    await snapshots.return(undefined);
  }
}

const FLAG_ADVICE =
  'If a flag or mask is read the wrong way round, name it in `variables.valid` or `variables.invalid`.';

function mirrorWarning(format: string): string {
  return (
    `${format} counts y and v down from the top of the image unless its calibration says otherwise. The numbers were ` +
    'kept, so the flow may be mirrored, with the sign of its vorticity reversed. Set `yAxis` to `down` to turn it upright, ' +
    'or to `up` if it is.'
  );
}
