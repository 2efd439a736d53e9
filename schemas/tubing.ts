/** What a tube passes on of the pressure at the wall. The phase is in radians, and negative for a delay. */
export interface TubeResponse {
  /** Ascending. */
  frequencyHz: number[];
  gain: number[];
  phase: number[];
}
