import { setImmediate as nextTurn } from 'node:timers/promises';
import { rowsOf } from '../../analysis/algebra/rows-of.ts';
import { valuesOf } from '../../analysis/algebra/values-of.ts';
import { joined } from '../../analysis/frames.ts';
import { neighbourhoodSums } from '../../analysis/grid.ts';
import { rootMeanSquare } from '../../analysis/statistics.ts';
import { runOp, tf } from '../../runtime/tensorflow.ts';
import type { Dataset } from '../../schemas/dataset.ts';
import { namesOf } from '../../schemas/fields.ts';
import type { CoarseFields } from '../data/coarse.ts';
import { trainingRecords } from '../data/examples.ts';
import { pickRows, type Supervisor } from '../network/train.ts';
import { advanceBy, type Pair } from './advance.ts';

/** A step is this share of the time that the mean flow takes to cross the view. */
const STEP_SHARE = 1 / 24;
/** Fewer go backwards, which needs the vortices that have already left the view. */
const STEPS = [1, 2, 3, 4, 5, 6, -1, -2, -3, -4];
/** Points along each side, below which a view is all edge. */
const LEAST_SIDE = 8;
/** Keeps a metric that trusts next to nothing positive definite. */
const LEAST_TRUST = 1e-4;

/** The training examples, moved a little in time. The pressure is known then too, so they are further examples. */
export interface Transported {
  /** In samples of the reference recording. */
  shift: number;
  /** (output, output). A latent vector z is off by z·`metric` − target, which counts only what can be trusted. */
  metric: Float32Array;
  /** (example, output). */
  targets: Float32Array;
}

/** An estimator that did not learn from some of the examples. It shows where their transport goes wrong. */
export interface Referee {
  rows: number[];
  /** Their (row, output) latent vectors, from the pressure `shift` samples later. */
  estimate(shift: number): Float32Array;
}

/** It takes u and v in units that tell how far they carry, and the pressure between the snapshots. */
export function canTransport(data: Dataset): boolean {
  const { grid, fields, sensors } = data;
  return (
    namesOf(fields).slice(0, 2).join() === 'u,v' &&
    grid.lengthUnit === 'm' &&
    grid.velocityUnit === 'm/s' &&
    sensors.rateHz !== undefined &&
    Math.min(grid.x.length, grid.y.length) >= LEAST_SIDE &&
    trainingRecords(data).every(({ recording }) => recording.clock.pairing !== 'rows')
  );
}

/** `latents` are those of the examples in `coarse`. The idea is that of Chen, Raiola and Discetti. */
export async function transportSnapshots(
  { grid, sensors }: Dataset,
  coarse: CoarseFields,
  latents: Float32Array,
  referee: Referee,
  { signal, progress }: Supervisor,
): Promise<Transported[]> {
  const { width, height, factor, mean, fluctuations } = coarse;
  const cellsPerSample = [grid.x, grid.y].map(
    (axis) => (axis.length - 1) / (axis[axis.length - 1] - axis[0]) / factor / Number(sensors.rateHz),
  );
  // Where there is hardly a mean flow, the fluctuations set the pace.
  const speeds = [mean.u, mean.v].map((own) => Math.hypot(rootMeanSquare(own), rootMeanSquare(fluctuations)));
  const step =
    STEP_SHARE / Math.hypot((speeds[0] * cellsPerSample[0]) / width, (speeds[1] * cellsPerSample[1]) / height);
  const [forwards, backwards] = [step, -step].map((samples) =>
    advanceBy(coarse, cellsPerSample.map((cells) => cells * samples) as Pair<number>),
  );
  const usual = disagreement(coarse, fluctuations, referee, 0);
  const start = { fields: fluctuations, known: new Float32Array(width * height).fill(1) as Float32Array };
  const found: Transported[] = [];
  let state = start;
  for (const steps of STEPS) {
    progress({ done: found.length, total: STEPS.length, unit: 'shift' });
    await nextTurn();
    signal.throwIfAborted();
    const [advance, from] = [steps > 0 ? forwards : backwards, Math.abs(steps) === 1 ? start : state];
    state = { fields: advance.fluctuations(from.fields), known: advance.known(from.known) };
    const { fields, known } = state;
    // Where moved fields lie further from the referee's estimates than measured ones do, the move is to blame.
    const trust = disagreement(coarse, fields, referee, steps * step).map(
      (moved, value) => known[value % known.length] * Math.min(1, usual[value] / moved || 0) ** 2,
    );
    found.push({ shift: steps * step, ...inLatentSpace(coarse, latents, fields, trust) });
  }
  return found;
}

/** By value: the mean square of the fields less the referee's estimates, summed with its neighbours. */
function disagreement(coarse: CoarseFields, fields: Float32Array, { rows, estimate }: Referee, shift: number) {
  const { names, width, height, decoder } = coarse;
  const [points, size] = [width * height, names.length * width * height];
  const squares = valuesOf(() =>
    tf
      .matMul(rowsOf(estimate(shift), decoder.length / size), rowsOf(decoder, size))
      .sub(rowsOf(pickRows(fields, size, rows), size))
      .square()
      .mean(0),
  );
  const x = new Array(width);
  return joined(
    names.map((_, field) => neighbourhoodSums(squares.subarray(field * points, (field + 1) * points), { x })),
  );
}

/**
 * With decoder D and trust W, a change d of the latent vector misses the change f of the field by (dD − f)W(dD − f)ᵀ.
 * With DWDᵀ = LLᵀ that is ‖dL − fWDᵀL⁻ᵀ‖² and a constant, so training never touches the grid. Taking changes leaves
 * out whatever the straight-line decoder misses of the snapshot itself.
 */
function inLatentSpace(
  { fluctuations, decoder }: CoarseFields,
  latents: Float32Array,
  moved: Float32Array,
  trust: Float32Array,
): Omit<Transported, 'shift'> {
  const [size, outputs] = [trust.length, decoder.length / trust.length];
  const float = { T: { type: 'float32' } } as const;
  const both = tf.tidy(() => {
    const [z, shapes] = [rowsOf(latents, outputs), rowsOf(decoder, size)];
    // Under full trust, a distance is then as large as that between the latent vectors.
    const trusted = shapes.mul(trust).mul(z.square().sum().div(tf.matMul(z, shapes).square().sum()));
    const gram = tf.matMul(trusted, shapes, false, true);
    const [metric] = runOp('Cholesky', float, [gram.add(tf.eye(outputs).mul(gram.max().add(1).mul(LEAST_TRUST)))]);
    const pull = tf.matMul(trusted, rowsOf(moved, size).sub(rowsOf(fluctuations, size)), false, true);
    const [change] = runOp('MatrixTriangularSolve', { ...float, lower: true, adjoint: false }, [metric, pull]);
    return [metric, tf.matMul(z, metric).add(change.transpose())];
  });
  const [metric, targets] = both.map((tensor) => valuesOf(() => tensor));
  return { metric, targets };
}
