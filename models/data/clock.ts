import type { Dataset } from '../../schemas/dataset.ts';
import { dot, orthogonalise, spreadIndices, unitColumns } from './columns.ts';
import { resample } from './resample.ts';

const MOST_FRAMES = 600;
const LEAST_FRAMES = 60;
const MOST_CHANNELS = 16;
/** Shifts are tried in twelfths of the dominant period, and the first rough search goes this many periods each way. */
const STEPS_PER_PERIOD = 12;
const SEARCHED_PERIODS = 100;

/**
 * The shift of the snapshots, in pressure samples, that fits the data clearly better than none, if there is one.
 *
 * A periodic flow correlates with its pressure at any lag, and best with pressure from a little earlier, since it
 * carries the past downstream. But it cannot know the future: the information that a snapshot holds about the
 * pressure falls off an edge at the snapshot's true time. Where no edge shows, the shift is the best fit's.
 */
export async function betterShift(
  data: Dataset,
  period: number,
): Promise<{ shift: number; isSharp: boolean } | undefined> {
  const frames = Math.min(MOST_FRAMES, data.splits.train.count);
  if (frames < LEAST_FRAMES) return undefined;
  const positions = data.positions.subarray(0, frames);
  const field = orthogonalise(await probeColumns(data, frames)).basis;
  const channels = spreadIndices(data.channels, Math.min(MOST_CHANNELS, Math.floor(frames / 12)));
  const pressureAt = (shifted: Float64Array, chosen = channels): Float64Array[] =>
    unitColumns(resample(data.record, shifted), data.channels, chosen);
  // In nats, less what chance gives to unrelated columns.
  const chance = (-channels.length * Math.log(1 - field.length / (frames - channels.length / 2))) / 2;
  const informationAt = (shift: number): number => {
    const pressure = pressureAt(positions.map((position) => position + shift));
    return orthogonalise(pressure).logVolume - orthogonalise(pressure, field).logVolume - chance;
  };

  const step = period / STEPS_PER_PERIOD;
  const few = spreadIndices(data.channels, Math.min(4, channels.length));
  const upstream = field.slice(0, Math.ceil(field.length / 4));
  const rough = shiftsRound(0, Math.max(1, period / 4), SEARCHED_PERIODS * 4).map((shift) => {
    const nearest = positions.map((position) => Math.round(position + shift));
    const overlaps = pressureAt(nearest, few).flatMap((column) => upstream.map((probe) => dot(column, probe)));
    return { shift, fit: dot(overlaps, overlaps) };
  });
  const centre = rough.reduce((best, tried) => (tried.fit > best.fit ? tried : best)).shift;
  const shifts = shiftsRound(step * Math.round(centre / step), step, 2 * STEPS_PER_PERIOD);
  const curve = shifts.map(informationAt);
  const most = Math.max(...curve);
  if (most < 0.5 * chance) return undefined;

  const peak = curve.indexOf(most);
  const edge = edgeAfter(curve, peak);
  const shift = shifts[edge ?? peak];
  const isSharp = edge !== undefined;
  // A view far downstream explains a fit that is somewhat better earlier. Nothing explains an edge that comes later.
  const isBetter = (isSharp && shift > 0) || informationAt(0) < (isSharp ? 0.6 : 0.4) * most;
  return isBetter && Math.abs(shift) > Math.max(0.5, 1.75 * step) ? { shift, isSharp } : undefined;
}

/** The steepest fall soon after the peak, if it is large and steeper than any rise. */
function edgeAfter(curve: number[], peak: number): number | undefined {
  const falls = curve.map((_, index) => curve[index - 1] - curve[index + 1] || 0);
  const fall = Math.max(...falls.slice(peak, peak + 0.75 * STEPS_PER_PERIOD));
  const rise = -Math.min(...falls);
  return fall > 0.2 * curve[peak] && fall > 1.25 * rise ? falls.indexOf(fall, peak) : undefined;
}

/** u and v over the first frames on a lattice that starts, and is densest, upstream, where the edge is sharpest. */
async function probeColumns(data: Dataset, frames: number): Promise<Float64Array[]> {
  const { x, y } = data.grid;
  const side = Math.floor(Math.sqrt(frames / 12));
  const runsForward = data.mean.u.reduce((sum, value) => sum + (value || 0), 0) >= 0;
  const lattice = spreadIndices(side, side).flatMap((index) => {
    const depth = Math.floor(x.length * (index / side) ** 2.5);
    return spreadIndices(y.length, side).map((row) => row * x.length + (runsForward ? depth : x.length - 1 - depth));
  });
  const values = new Float32Array(frames * 2 * lattice.length);
  for (let frame = 0; frame < frames; frame++) {
    const { u, v } = await data.read(frame, 1);
    values.set(
      lattice.flatMap((point) => [u[point], v[point]]),
      frame * 2 * lattice.length,
    );
  }
  return unitColumns(values, 2 * lattice.length, spreadIndices(2 * lattice.length, Infinity));
}

function shiftsRound(centre: number, step: number, eachWay: number): number[] {
  return Array.from({ length: 2 * eachWay + 1 }, (_, index) => centre + (index - eachWay) * step);
}
