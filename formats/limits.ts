/** Input past these is refused at once. Each lies well above real use. */
export const LIMITS = {
  nodesPerAxis: 16_384,
  nodes: 16_000_000,
  /** Of one array that is held in memory whole, such as a pressure record. */
  values: 500_000_000,
  /** Of groups, structs and cells. It also ends a walk through links that form a ring. */
  nesting: 8,
  textBytes: 2_000_000_000,
  /** Deflate reaches 1,032 on constant data and about 2 on measurements. Small entries may expand as they like. */
  expansion: 200,
  freeExpansionBytes: 256 << 20,
};
