/** By column. Both are NaN where fewer than two values are valid. */
export interface Moments {
  mean: Float32Array;
  deviation: Float32Array;
}

/** Takes rows a batch at a time, and skips NaN. */
export class MomentSums {
  private readonly counts: Int32Array;
  private readonly sums: Float64Array;
  private readonly squares: Float64Array;

  constructor(width: number) {
    this.counts = new Int32Array(width);
    this.sums = new Float64Array(width);
    this.squares = new Float64Array(width);
  }

  add(rows: Float32Array): this {
    const { counts, sums, squares } = this;
    for (let start = 0; start < rows.length; start += counts.length) {
      for (let column = 0; column < counts.length; column++) {
        const value = rows[start + column];
        if (Number.isNaN(value)) continue;
        counts[column]++;
        sums[column] += value;
        squares[column] += value * value;
      }
    }
    return this;
  }

  moments(): Moments {
    const { counts, sums, squares } = this;
    const mean = sums.map((sum, column) => (counts[column] < 2 ? Number.NaN : sum / counts[column]));
    const deviation = mean.map((value, column) =>
      Math.sqrt(Math.max(0, squares[column] / counts[column] - value ** 2)),
    );
    return { mean: new Float32Array(mean), deviation: new Float32Array(deviation) };
  }
}

export function momentsOf(rows: Float32Array, width: number): Moments {
  return new MomentSums(width).add(rows).moments();
}

/** Of two equally large samples together. Where the second has no values it is left out. */
export function pooled(first: Moments, second: Moments): Moments {
  const other = (part: keyof Moments, column: number): number =>
    (Number.isNaN(second.mean[column]) ? first : second)[part][column];
  return {
    mean: first.mean.map((mean, column) => (mean + other('mean', column)) / 2),
    deviation: first.deviation.map((deviation, column) => {
      const apart = (first.mean[column] - other('mean', column)) / 2;
      return Math.sqrt((deviation ** 2 + other('deviation', column) ** 2) / 2 + apart ** 2);
    }),
  };
}

/** Over the values that are not NaN. NaN when there are none. */
export function rootMeanSquare(...arrays: ArrayLike<number>[]): number {
  let [sum, count] = [0, 0];
  for (const values of arrays) {
    for (let index = 0; index < values.length; index++) {
      if (Number.isNaN(values[index])) continue;
      sum += values[index] ** 2;
      count++;
    }
  }
  return Math.sqrt(sum / count);
}

/** The value that `share` of the values do not exceed. */
export function quantile(values: ArrayLike<number>, share: number): number {
  return new Float32Array(values).sort()[Math.max(0, Math.ceil(share * values.length) - 1)];
}
