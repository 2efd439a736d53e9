/** A mode with less than this share of the leading one's energy is rounding error. */
export const WEAKEST_MODE = 1e-6;

export const NO_MOTION =
  'The flow does not change from frame to frame, or has no valid vectors, so it has no modes. ' +
  'Check that its files are instantaneous fields, and that `crop` and `components` leave something that moves.';
