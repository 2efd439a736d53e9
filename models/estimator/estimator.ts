import type { Tensor } from '@tensorflow/tfjs-core';
import { valuesOf } from '../../analysis/algebra/values-of.ts';
import { expand } from '../../analysis/frames.ts';
import { tf } from '../../runtime/tensorflow.ts';
import type { EstimatorMeta } from '../../schemas/artifacts/estimator.ts';
import type { PressureRecord } from '../../schemas/dataset.ts';
import type { Frames } from '../../schemas/flow.ts';
import type { Affine } from '../affine.ts';
import { standIn } from '../cleaning/tap-covariance.ts';
import { windowReader } from '../data/consecutive-windows.ts';
import { lagsOf, resample } from '../data/resample.ts';
import { atSpeed, speedRatio, speedUpOf } from '../data/speed.ts';
import type { Envelope } from '../guards/envelope.ts';
import { decodeRows, type LatentSpace } from '../latent-space.ts';
import type { WeightValues } from '../network/weights.ts';
import { consensus, type Opinion, type Shape } from '../regressors/regressor.ts';
import { regressors } from '../regressors/table.ts';
import { CUES, cuesOf } from './difficulty.ts';

/** A recurrent network is hundreds of operations, and so many rows make the cost of calling each one small. */
const BATCH_ROWS = 1024;

export interface EstimatorParameters {
  meta: EstimatorMeta;
  weights: WeightValues;
  input: Affine;
  output: Affine;
  envelope: Envelope;
  /** Present when the estimate is averaged with the reflection of the one for the mirrored pressure. */
  reflection?: { channels: Int32Array; matrix: Float32Array };
}

/** Pressure alone → flow. Positions are in samples of the record, and a window that runs past its ends holds them. */
export interface Estimator extends Pick<EstimatorParameters, 'meta' | 'envelope'> {
  space: LatentSpace;
  /** (row, lag, channel) → (row, space.size). It is tensor operations alone, which an ONNX export records. */
  regress(windows: Tensor): Tensor;
  /** The same for plain values. */
  fromWindows(windows: Float32Array): Float32Array;
  /** For each position: the latent vector and the pressure that the decoder takes, and the cues to its difficulty. */
  latents(record: PressureRecord, positions: Float64Array): Record<'z' | 'cp' | 'cues', Float32Array>;
  /** In physical units, at the record's own speed. */
  estimate(record: PressureRecord, positions: Float64Array): Frames;
  /** Frees the regressor. The space belongs to whoever opened it. */
  dispose(): void;
}

export type Reading = Pick<EstimatorMeta, 'sensors' | 'taps' | 'window' | 'ignoresOffset'>;

export async function createEstimator(parameters: EstimatorParameters, space: LatentSpace): Promise<Estimator> {
  const { meta, weights, input, output, envelope, reflection } = parameters;
  const shape = shapeOf(meta, space);
  const regressor = (await regressors[meta.regressor.model]()).load(shape, weights, meta.regressor);
  const inputsOf = (windows: Tensor): Tensor => tapsOf(meta, windows).sub(input.centre).div(input.spread);
  const opinionsOn = (windows: Tensor): Opinion[] => {
    const direct = regressor.opinions(inputsOf(windows));
    if (!reflection) return direct;
    const back = tf.tensor2d(reflection.matrix, [space.size, space.size]);
    const images = regressor
      .opinions(inputsOf(tf.gather(windows, reflection.channels, 2)))
      .map(({ share, outputs }) => ({ share, outputs: tf.matMul(outputs, back) }));
    return [...direct, ...images].map(({ share, outputs }) => ({ share: share / 2, outputs }));
  };
  const agreed = (opinions: Opinion[]): Tensor => consensus(opinions).mul(output.spread).add(output.centre);
  const regress: Estimator['regress'] = (windows) => agreed(opinionsOn(windows));
  const fromWindows: Estimator['fromWindows'] = (windows) => valuesOf(() => regress(asTensor(meta, windows)));
  const latents: Estimator['latents'] = (record, positions) => {
    const windowsOf = windowReader(record, meta.window, speedUpOf(record, meta.sensors));
    const [z, cues] = [space.size, CUES].map((width) => new Float32Array(positions.length * width));
    for (let start = 0; start < positions.length; start += BATCH_ROWS) {
      tf.tidy(() => {
        const windows = asTensor(meta, windowsOf(positions.subarray(start, start + BATCH_ROWS)));
        const opinions = opinionsOn(windows);
        z.set(agreed(opinions).dataSync(), start * space.size);
        cues.set(cuesOf(inputsOf(windows), opinions).dataSync(), start * CUES);
      });
    }
    // A VAE's decoder takes every tap, and must learn nothing from those that the estimator may not read.
    return { z, cp: standIn(resample(record, positions), unreadTaps(meta), envelope), cues };
  };
  return {
    meta,
    envelope,
    space,
    regress,
    fromWindows,
    latents,
    estimate(record, positions) {
      const { z, cp } = latents(record, positions);
      return atSpeed(expand(space.map, decodeRows(space, z, cp)), speedRatio(record, meta.sensors));
    },
    dispose: regressor.dispose,
  };
}

export function shapeOf({ window, taps }: Reading, space: LatentSpace): Shape {
  const lags = lagsOf(window);
  return { lags: lags.length, now: lags.indexOf(0), channels: taps.length, outputs: space.size };
}

/** Windows of all channels → what the regressor gets of them, before scaling. */
export function readTaps(reading: Reading, windows: Float32Array): Float32Array {
  return valuesOf(() => tapsOf(reading, asTensor(reading, windows)));
}

function tapsOf({ sensors, taps, ignoresOffset }: Reading, windows: Tensor): Tensor {
  const read = taps.length < sensors.channels.length ? tf.gather(windows, taps, 2) : windows;
  return ignoresOffset ? read.sub(read.mean([1, 2], true)) : read;
}

function asTensor({ sensors, window }: Reading, windows: Float32Array): Tensor {
  return tf.tensor1d(windows).reshape([-1, lagsOf(window).length, sensors.channels.length]);
}

export function unreadTaps({ sensors, taps }: Reading): number[] {
  return [...sensors.channels.keys()].filter((channel) => !taps.includes(channel));
}
