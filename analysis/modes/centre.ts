/**
 * Subtracts each point's mean over its valid frames from `values`, which is (frame, point) with `rowLength` points to a
 * grid row, and leaves no NaN. Zeros in the gaps would drain energy from the modes into broadband noise, so a gap takes
 * the mean fluctuation of its valid neighbours along x. It is zero only where it has none.
 * Returns the mean, which is NaN at the points that are never valid.
 */
export function centre(values: Float32Array, width: number, rowLength: number): Float32Array {
  const frames = values.length / width;
  const sums = new Float64Array(width);
  const missing = new Int32Array(width);
  for (let start = 0; start < values.length; start += width)
    addFrame(values.subarray(start, start + width), sums, missing);
  const mean = Float32Array.from(sums, (sum, point) => sum / (frames - missing[point]));
  for (let start = 0; start < values.length; start += rowLength) {
    const column = start % width;
    centreRow(values.subarray(start, start + rowLength), mean.subarray(column, column + rowLength));
  }
  return mean;
}

function addFrame(frame: Float32Array, sums: Float64Array, missing: Int32Array): void {
  for (let point = 0; point < frame.length; point++) {
    const value = frame[point];
    if (Number.isNaN(value)) missing[point]++;
    else sums[point] += value;
  }
}

function centreRow(row: Float32Array, mean: Float32Array): void {
  let left = Number.NaN;
  for (let point = 0; point < row.length; point++) {
    const own = row[point] - mean[point];
    if (!Number.isNaN(own)) row[point] = own;
    else if (Number.isNaN(mean[point])) row[point] = 0;
    else row[point] = meanOfValid(left, point + 1 < row.length ? row[point + 1] - mean[point + 1] : Number.NaN);
    left = own;
  }
}

function meanOfValid(a: number, b: number): number {
  if (Number.isNaN(a)) return Number.isNaN(b) ? 0 : b;
  return Number.isNaN(b) ? a : (a + b) / 2;
}
