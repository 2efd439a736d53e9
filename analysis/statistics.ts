/** A column's sums stay in registers over this many rows, which is about twice as fast as storing them after each. */
const ROWS_AT_ONCE = 8;

/** By column. Both are NaN where fewer than two values are valid. */
export interface Moments {
  mean: Float32Array;
  deviation: Float32Array;
}

/** Running sums by column of two quantities, or of one with itself, over the rows in which both are valid. */
export class MomentSums {
  readonly counts: Int32Array;
  /** For each column: Σa, Σb, Σa², Σb² and Σab. */
  private readonly sums: Float64Array;

  constructor(width: number) {
    this.counts = new Int32Array(width);
    this.sums = new Float64Array(5 * width);
  }

  /** Takes any number of rows. */
  add(first: Float32Array, second = first): this {
    const { counts, sums } = this;
    const width = counts.length;
    for (let start = 0; start < first.length; start += ROWS_AT_ONCE * width) {
      const end = Math.min(first.length, start + ROWS_AT_ONCE * width);
      for (let column = 0, at = 0; column < width; column++, at += 5) {
        let count = counts[column];
        let sumA = sums[at];
        let sumB = sums[at + 1];
        let sumAA = sums[at + 2];
        let sumBB = sums[at + 3];
        let sumAB = sums[at + 4];
        for (let index = start + column; index < end; index += width) {
          const a = first[index];
          const b = second[index];
          if (Number.isNaN(a * b)) continue;
          count++;
          sumA += a;
          sumB += b;
          sumAA += a * a;
          sumBB += b * b;
          sumAB += a * b;
        }
        counts[column] = count;
        sums[at] = sumA;
        sums[at + 1] = sumB;
        sums[at + 2] = sumAA;
        sums[at + 3] = sumBB;
        sums[at + 4] = sumAB;
      }
    }
    return this;
  }

  /** Of the first quantity (0) or the second (1). NaN in a column with no valid row, here and below. */
  mean(which: 0 | 1 = 0): Float32Array {
    return this.averages((sums, at) => sums[at + which]);
  }

  /** With the count as its divisor. Rounding could leave that of a constant just below zero. */
  variance(which: 0 | 1 = 0): Float32Array {
    return this.averages((sums, at, count) => Math.max(0, sums[at + 2 + which] - sums[at + which] ** 2 / count));
  }

  covariance(): Float32Array {
    return this.averages((sums, at, count) => sums[at + 4] - (sums[at] * sums[at + 1]) / count);
  }

  /** About zero. */
  meanProduct(): Float32Array {
    return this.averages((sums, at) => sums[at + 4]);
  }

  meanSquareDifference(): Float32Array {
    return this.averages((sums, at) => Math.max(0, sums[at + 2] + sums[at + 3] - 2 * sums[at + 4]));
  }

  moments(): Moments {
    const ifEnough = (value: number, column: number): number => (this.counts[column] < 2 ? Number.NaN : value);
    return { mean: this.mean().map(ifEnough), deviation: this.variance().map(Math.sqrt).map(ifEnough) };
  }

  private averages(total: (sums: Float64Array, at: number, count: number) => number): Float32Array {
    const { counts, sums } = this;
    return new Float32Array(counts.length).map((_, column) => total(sums, 5 * column, counts[column]) / counts[column]);
  }
}

export function momentsOf(rows: Float32Array, width: number): Moments {
  return new MomentSums(width).add(rows).moments();
}

export function sum(values: Iterable<number>): number {
  let total = 0;
  for (const value of values) total += value;
  return total;
}

export function countValid(values: Float32Array): number {
  let count = 0;
  for (let point = 0; point < values.length; point++) if (!Number.isNaN(values[point])) count++;
  return count;
}

export function dot(a: ArrayLike<number>, b: ArrayLike<number>): number {
  let total = 0;
  for (let index = 0; index < a.length; index++) total += a[index] * b[index];
  return total;
}

/** The value of the largest size, with its sign, among every `step`th. */
export function largest(values: ArrayLike<number>, step = 1): number {
  let best = 0;
  for (let at = 0; at < values.length; at += step) if (Math.abs(values[at]) > Math.abs(best)) best = values[at];
  return best;
}

/** Over the values that are not NaN. NaN when there are none. */
export function rootMeanSquare(...arrays: ArrayLike<number>[]): number {
  let [total, count] = [0, 0];
  for (const values of arrays) {
    for (let index = 0; index < values.length; index++) {
      if (Number.isNaN(values[index])) continue;
      total += values[index] ** 2;
      count++;
    }
  }
  return Math.sqrt(total / count);
}

/** The value that `share` of the values do not exceed. */
export function quantile(values: ArrayLike<number>, share: number): number {
  return new Float32Array(values).sort()[Math.max(0, Math.ceil(share * values.length) - 1)];
}

export function median(values: ArrayLike<number>): number {
  return quantile(values, 0.5);
}

/** At most `most` of the indices below `count`, evenly spread. */
export function spreadIndices(count: number, most: number): number[] {
  const taken = Math.min(count, most);
  return Array.from({ length: taken }, (_, index) => Math.floor(((index + 0.5) * count) / taken));
}

/** The index plus a fixed fraction that follows no period. */
export function jittered(index: number): number {
  return index + ((index ** 2 * Math.SQRT2) % 1);
}

/** `count` of the indices below `total`, ascending, in uneven steps that cannot lock onto one phase of a cycle. */
export function scatteredIndices(total: number, count: number): number[] {
  if (total <= count) return Array.from({ length: total }, (_, index) => index);
  return [...new Set(Array.from({ length: count }, (_, index) => Math.floor((jittered(index) * total) / count)))];
}

/** The item with the lowest cost. */
export function least<Item>(items: readonly Item[], cost: (item: Item) => number): Item {
  const costs = items.map(cost);
  return items[costs.reduce((best, own, index) => (own < costs[best] ? index : best), 0)];
}
