/** A measured number as a message shows it. */
export function rounded(value: number, digits = 3): number {
  return Number(value.toPrecision(digits));
}
