import { deserialize, serialize } from 'node:v8';
import type { EpochRecord } from '../../schemas/artifacts/latent.ts';
import type { Optimiser } from './optimiser.ts';
import type { WeightValues } from './weights.ts';

/** With the optimiser's own state, all that is needed to go on from the middle of an epoch. */
export interface TrainingState {
  step: number;
  /** Over the steps that the current epoch has taken. */
  lossSum: number;
  curve: EpochRecord[];
  best?: Best;
}

export interface Best {
  record: EpochRecord;
  weights: WeightValues;
}

export function encodeState(state: TrainingState, optimiser: Optimiser): Uint8Array {
  return serialize({ state, held: optimiser.state() });
}

export function decodeState(bytes: Uint8Array, optimiser: Optimiser): TrainingState {
  const { state, held } = deserialize(bytes) as { state: TrainingState; held: WeightValues };
  optimiser.restore(held);
  return state;
}
