import { join } from 'node:path';
import type { PodBasis } from '../../models/pod/basis.ts';
import { outputResize } from '../../models/vae/convolutional-shape.ts';
import { resizeMap, type Scaling } from '../../models/vae/resize-map.ts';
import type { EpochRecord } from '../../schemas/artifacts/latent.ts';
import type { LinearMap } from '../../schemas/flow.ts';
import { readArrays, writeArrays } from '../arrow-arrays.ts';
import type { Artifact } from '../artifact.ts';
import { readTable, writeTable } from '../parquet.ts';

const BASIS = 'basis.arrow';
const SCALING = 'scaling.arrow';
const WEIGHTS = 'weights.arrow';
const CURVE = 'curve.parquet';

type Floats = Record<string, Float32Array>;

/** Loads TensorFlow only where the map is a POD basis. */
export async function openLatentMap(artifact: Artifact<'latent'>): Promise<LinearMap> {
  const { meta } = artifact;
  const { layout } = meta;
  if (layout.form === 'convolutional')
    return resizeMap(...outputResize({ ...meta, layout }), await readScaling(artifact));
  const { podMap } = await import('../../models/pod/projection.ts');
  return podMap(await readBasis(artifact));
}

export function writeBasis(folder: string, { mean, shapes, deviations, grams }: PodBasis): Promise<void> {
  const parts = { meanU: mean.u, meanV: mean.v, u: shapes.u, v: shapes.v, gramU: grams.u, gramV: grams.v };
  return writeArrays(join(folder, BASIS), { ...parts, deviations });
}

export async function readBasis({ folder }: Artifact<'latent'>): Promise<PodBasis> {
  const { meanU, meanV, u, v, gramU, gramV, deviations } = await readArrays<Floats>(join(folder, BASIS));
  return { mean: { u: meanU, v: meanV }, shapes: { u, v }, deviations, grams: { u: gramU, v: gramV } };
}

export function writeScaling(folder: string, { mean, scale }: Scaling): Promise<void> {
  return writeArrays(join(folder, SCALING), { meanU: mean.u, meanV: mean.v, scaleU: scale.u, scaleV: scale.v });
}

export async function readScaling({ folder }: Artifact<'latent'>): Promise<Scaling> {
  const { meanU, meanV, scaleU, scaleV } = await readArrays<Floats>(join(folder, SCALING));
  return { mean: { u: meanU, v: meanV }, scale: { u: scaleU, v: scaleV } };
}

/** A trained network and its loss curve, in a latent or an estimator. */
export async function writeNetwork(folder: string, weights: Floats, curve?: EpochRecord[]): Promise<void> {
  await writeArrays(join(folder, WEIGHTS), weights);
  if (!curve) return;
  await writeTable(
    join(folder, CURVE),
    curve.map((record) => ({ ...record })),
  );
}

export function readWeights({ folder }: Artifact): Promise<Floats> {
  return readArrays<Floats>(join(folder, WEIGHTS));
}

/** Empty for what was not trained in epochs. */
export async function readCurve({ folder, files }: Artifact): Promise<EpochRecord[]> {
  return CURVE in files ? readTable<EpochRecord>(join(folder, CURVE)) : [];
}
