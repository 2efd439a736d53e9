import { checkSameGrid } from '../../analysis/scores/same-grid.ts';
import type { Grid } from '../../schemas/artifacts/flow.ts';
import { InputError } from '../../schemas/errors.ts';

interface Layout {
  grid: Grid;
  channels: number;
}

/** Refuses a dataset on another grid, or with another number of taps, than `what` was trained on. */
export function checkSameLayout(data: Layout, trained: Layout, what: string): void {
  checkSameGrid({ 'the data': data.grid, [`the ${what}`]: trained.grid });
  if (data.channels === trained.channels) return;
  throw new InputError(
    `The data have ${data.channels} taps, but the ${what} was trained on ${trained.channels}. Give both the same \`data\`.`,
  );
}
