import { readFileSync } from 'node:fs';
import { writePressure } from '../../artifacts/kinds/pressure.ts';
import { readAllArrays } from '../../formats/arrays/open.ts';
import type { ingestPressure } from '../../schemas/steps/ingest-pressure.ts';
import type { Activity } from '../activity.ts';

const ingest: Activity<typeof ingestPressure> = async ({ settings, files, output }) => {
  const { array } = await readAllArrays(files.file?.[0].path ?? '');
  const [samples, width] = array.shape;
  const rows = files.taps && readFileSync(files.taps[0].path, 'utf8').trim().split('\n').slice(1);
  const taps = rows?.map((row) => {
    const [, x, y, nx, ny, length] = row.split(',').map(Number);
    return { x: x / 1000, y: y / 1000, nx, ny, length: length / 1000 };
  });
  const heights = taps?.map(({ y }) => y);
  const { rateHz, startS = 0, unit, speedMs } = settings;
  const meta = await writePressure(output, {
    cp: Float32Array.from(array.values),
    t: new Float64Array(samples).map((_, sample) => startS + sample / (rateHz ?? 1)),
    samples,
    channels: Array.from({ length: width }, (_, column) => String(column + 1)),
    unit,
    rateHz,
    taps,
    speedMs,
    referenceLengthM: settings.referenceLengthM ?? (heights && Math.max(...heights) - Math.min(...heights)),
  });
  return { meta, metrics: { samples, taps: width } };
};

export default ingest;
