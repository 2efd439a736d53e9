import { join } from 'node:path';
import type { Seen } from '../../schemas/artifacts/dataset.ts';
import type { Dataset } from '../../schemas/dataset.ts';
import { readArrays, writeArrays } from '../arrow-arrays.ts';
import { type Artifact, openRef } from '../artifact.ts';
import { openFlow, vectorsHash } from './flow.ts';
import { readPressure } from './pressure.ts';

const PAIRS = 'pairs.arrow';

type Stored = Record<'cp' | 'meanU' | 'meanV' | 'scaleU' | 'scaleV', Float32Array> & { positions: Float64Array };

export async function openDataset(artifact: Artifact<'dataset'>): Promise<Dataset> {
  const { firstFrame, frames } = artifact.meta;
  const flow = await openFlow(openRef<'flow'>(artifact, 'flow'));
  const { cp, positions, meanU, meanV, scaleU, scaleV } = await readArrays<Stored>(join(artifact.folder, PAIRS));
  return {
    ...artifact.meta,
    t: flow.t.subarray(firstFrame, firstFrame + frames),
    mean: { u: meanU, v: meanV },
    scale: { u: scaleU, v: scaleV },
    cp,
    record: await readPressure(openRef<'pressure'>(artifact, 'pressure')),
    positions,
    read: (start, count) => flow.read(firstFrame + start, count),
  };
}

export function seenIn(artifact: Artifact<'dataset'>): Seen {
  const { firstFrame, splits } = artifact.meta;
  const flow = vectorsHash(openRef<'flow'>(artifact, 'flow'));
  return { flow, fitted: firstFrame + splits.validation.start, frames: firstFrame + splits.test.start };
}

export function writeDataset(
  folder: string,
  { cp, positions, mean, scale }: Pick<Dataset, 'cp' | 'positions' | 'mean' | 'scale'>,
): Promise<void> {
  const stored: Stored = { cp, positions, meanU: mean.u, meanV: mean.v, scaleU: scale.u, scaleV: scale.v };
  return writeArrays(join(folder, PAIRS), stored);
}
