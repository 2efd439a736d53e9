import { writeFrames, writeTimes } from '../../artifacts/kinds/flow.ts';
import { readAllArrays } from '../../formats/arrays/open.ts';
import type { Grid } from '../../schemas/artifacts/flow.ts';
import type { ingestPiv } from '../../schemas/steps/ingest-piv.ts';
import type { Activity } from '../activity.ts';

const ingest: Activity<typeof ingestPiv> = async ({ settings, files, output }) => {
  const { x, y, u, v, t: own } = await readAllArrays(files.files?.[0].path ?? '');
  const grid: Grid = { x: [...x.values], y: [...y.values], lengthUnit: 'm', velocityUnit: 'm/s' };
  const frames = await writeFrames(output, grid, [{ u: Float32Array.from(u.values), v: Float32Array.from(v.values) }]);
  const { rateHz, startS = own?.values[0] ?? 0 } = settings;
  const t = new Float64Array(frames).map(
    (_, frame) => startS + (own && !rateHz ? own.values[frame] - own.values[0] : frame / (rateHz ?? 1)),
  );
  await writeTimes(output, t);
  return {
    meta: { grid, frames, timed: Boolean(own ?? rateHz), storage: 'frames' },
    metrics: { frames, nx: grid.x.length, ny: grid.y.length },
  };
};

export default ingest;
