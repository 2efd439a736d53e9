import { deserialize, serialize } from 'node:v8';
import type { EpochRecord } from '../../schemas/artifacts/latent.ts';
import type { Adam } from './adam.ts';
import type { WeightValues } from './weights.ts';

/** With the optimiser's own state, all that is needed to go on from the middle of an epoch. */
export interface TrainingState {
  step: number;
  /** Over the steps that the current epoch has taken. */
  lossSum: number;
  curve: EpochRecord[];
  best: WeightValues;
}

export function encodeState(state: TrainingState, adam: Adam): Uint8Array {
  return serialize({ state, optimiser: adam.state() });
}

export function decodeState(bytes: Uint8Array, adam: Adam): TrainingState {
  const { state, optimiser } = deserialize(bytes) as { state: TrainingState; optimiser: WeightValues };
  adam.restore(optimiser);
  return state;
}
