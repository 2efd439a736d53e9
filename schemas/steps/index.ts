import type { StepType } from '../step.ts';
import { artifact } from './artifact.ts';
import { command } from './command.ts';
import { compare } from './compare.ts';
import { ingestPiv } from './ingest-piv.ts';
import { ingestPressure } from './ingest-pressure.ts';
import { normalize } from './normalize.ts';
import { pod } from './pod.ts';
import { spod } from './spod.ts';
import { synchronize } from './synchronize.ts';
import { trainPod } from './train-pod.ts';
import { trainVae } from './train-vae.ts';

/** Every value of `uses`, in the order of a pipeline. All but `artifact` have an activity file. */
export const stepTypes: Record<string, StepType> = {
  'ingest-piv': ingestPiv,
  'ingest-pressure': ingestPressure,
  normalize,
  compare,
  synchronize,
  pod,
  spod,
  'train-vae': trainVae,
  'train-pod': trainPod,
  command,
  artifact,
};
