import type { Match } from '../../schemas/artifacts/matches.ts';
import type { Matrix } from '../algebra/matrix.ts';
import { type Both, quadrature, standardise } from './cycle.ts';

/** Lift is what is matched, and the second coordinate only has to settle the phase. */
const LIFT_WEIGHT = 3;

export type FramePair = Pick<Match, 'at' | 'phaseDeg' | 'inferredFrame' | 'measuredFrame'>;

/** The pairs at the maximum and the minimum of `signal`, then at evenly spaced phases of a typical cycle. */
export function matchFrames(pressure: Both<Matrix>, signal: Both, phases: number): FramePair[] {
  const [lift, fall] = [standardise(signal), standardise(quadrature(pressure, signal))];
  const nearest = (record: keyof Both, x: number, y: number): number =>
    indexOfLeast(lift[record].map((value, at) => Math.hypot(LIFT_WEIGHT * (value - x), fall[record][at] - y)));
  const withSnapshot = (measuredFrame: number) => {
    return {
      measuredFrame,
      inferredFrame: nearest('inferred', lift.measured[measuredFrame], fall.measured[measuredFrame]),
    };
  };
  const withInferred = (inferredFrame: number) => {
    return {
      inferredFrame,
      measuredFrame: nearest('measured', lift.inferred[inferredFrame], fall.inferred[inferredFrame]),
    };
  };
  // The record whose extreme is the milder one leads, because only that value is reached by both.
  const extreme = (sign: 1 | -1) => {
    const [frame, snapshot] = [lift.inferred, lift.measured].map((values) =>
      indexOfLeast(values.map((x) => -sign * x)),
    );
    return sign * lift.inferred[frame] < sign * lift.measured[snapshot] ? withInferred(frame) : withSnapshot(snapshot);
  };
  const amplitudes = lift.measured.map((value, at) => Math.hypot(value, fall.measured[at])).sort();
  const typical = amplitudes[Math.floor(amplitudes.length / 2)];
  const cycle = Array.from({ length: phases }, (_, phase): FramePair => {
    const angle = (2 * Math.PI * phase) / phases;
    const [x, y] = [typical * Math.cos(angle), typical * Math.sin(angle)];
    const snapshot = indexOfLeast(lift.measured.map((value, at) => Math.hypot(value - x, fall.measured[at] - y)));
    return { at: 'cycle', phaseDeg: (360 * phase) / phases, ...withSnapshot(snapshot) };
  });
  return [{ at: 'maximum', phaseDeg: 0, ...extreme(1) }, { at: 'minimum', phaseDeg: 180, ...extreme(-1) }, ...cycle];
}

function indexOfLeast(values: Float64Array): number {
  return values.reduce((best, value, at) => (value < values[best] ? at : best), 0);
}
