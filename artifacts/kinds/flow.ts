import { join } from 'node:path';
import type { Grid } from '../../schemas/artifacts/flow.ts';
import type { Component, Flow, Frames } from '../../schemas/flow.ts';
import { readArrays, writeArrays } from '../arrow-arrays.ts';
import { openRows } from '../arrow-row-reader.ts';
import { writeRows } from '../arrow-rows.ts';
import type { Artifact } from '../artifact.ts';

const FRAMES = 'frames.arrow';
const TIMES = 'times.arrow';

export async function openFlow(artifact: Artifact<'flow'>): Promise<Flow> {
  const { t } = await readArrays<{ t: Float64Array }>(join(artifact.folder, TIMES));
  if (artifact.meta.storage !== 'frames') return (await import('./compact-flow.ts')).openCompactFlow(artifact, t);
  const rows = await openRows<Component>(join(artifact.folder, FRAMES));
  return {
    grid: artifact.meta.grid,
    t,
    read: async (start, count) => rows.read(start, count),
    readPoints: (component, first, into) => rows.readSpan(component, first, into.length / t.length, into),
  };
}

/** Equal for two flows with the same vectors, whatever their times. */
export function vectorsHash({ id, files }: Artifact<'flow'>): string {
  return files[FRAMES]?.sha256 ?? id;
}

/** Returns how many frames there were. */
export function writeFrames(
  folder: string,
  grid: Grid,
  frames: AsyncIterable<Frames> | Iterable<Frames>,
): Promise<number> {
  const points = grid.x.length * grid.y.length;
  return writeRows(join(folder, FRAMES), { u: points, v: points }, frames);
}

export function writeTimes(folder: string, t: Float64Array): Promise<void> {
  return writeArrays(join(folder, TIMES), { t });
}
