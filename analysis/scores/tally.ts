import type { Frames } from '../../schemas/flow.ts';

/** Per-point sums of one flow over the vectors that are scored. */
class Moments {
  private readonly sums: Float64Array;

  constructor(private readonly counts: Int32Array) {
    this.sums = new Float64Array(4 * counts.length);
  }

  add(point: number, u: number, v: number): void {
    this.sums[4 * point] += u;
    this.sums[4 * point + 1] += v;
    this.sums[4 * point + 2] += u * u;
    this.sums[4 * point + 3] += v * v;
  }

  /** The fields are NaN where nothing was scored. `total` is Σ‖vector − its time mean‖². */
  summary(): { mean: Frames; variance: Frames; total: number } {
    const { sums, counts } = this;
    const field = () => ({ u: new Float32Array(counts.length), v: new Float32Array(counts.length) });
    const result = { mean: field(), variance: field(), total: 0 };
    for (const [part, name] of (['u', 'v'] as const).entries()) {
      for (let point = 0; point < counts.length; point++) {
        const mean = sums[4 * point + part] / counts[point];
        const variance = Math.max(0, sums[4 * point + 2 + part] / counts[point] - mean * mean);
        result.mean[name][point] = mean;
        result.variance[name][point] = variance;
        if (counts[point] > 0) result.total += variance * counts[point];
      }
    }
    return result;
  }
}

/** Running sums over the vectors that are valid in both a truth and its estimate. */
export class Tally {
  readonly counts: Int32Array;
  readonly squaredErrors: Float64Array;
  readonly truth: Moments;
  readonly estimate: Moments;
  /** Valid true vectors that have no estimate. */
  unestimated = 0;
  /** Values, two to a vector, that lie inside the estimate's band. */
  covered = 0;

  constructor(private readonly points: number) {
    this.counts = new Int32Array(points);
    this.squaredErrors = new Float64Array(points);
    this.truth = new Moments(this.counts);
    this.estimate = new Moments(this.counts);
  }

  /** Adds one frame of a batch, and returns its squared error and how many vectors were scored. */
  add(frame: number, truth: Frames, estimate: Frames, band?: Frames): { squaredError: number; vectors: number } {
    let [squaredError, vectors] = [0, 0];
    for (let point = 0, at = frame * this.points; point < this.points; point++, at++) {
      const du = estimate.u[at] - truth.u[at];
      const dv = estimate.v[at] - truth.v[at];
      const squared = du * du + dv * dv;
      if (Number.isNaN(squared)) {
        if (!Number.isNaN(truth.u[at] + truth.v[at])) this.unestimated++;
        continue;
      }
      squaredError += squared;
      vectors++;
      this.counts[point]++;
      this.squaredErrors[point] += squared;
      this.truth.add(point, truth.u[at], truth.v[at]);
      this.estimate.add(point, estimate.u[at], estimate.v[at]);
      if (band) this.covered += Number(Math.abs(du) <= band.u[at]) + Number(Math.abs(dv) <= band.v[at]);
    }
    return { squaredError, vectors };
  }
}
