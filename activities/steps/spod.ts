import { rankedPart } from '../../analysis/modes/derived-shapes.ts';
import { checkShapesFit } from '../../analysis/modes/limits.ts';
import { spod } from '../../analysis/modes/spod.ts';
import { planBlocks } from '../../analysis/modes/spod-blocks.ts';
import { rankingWeights } from '../../analysis/modes/weights.ts';
import { confidenceFactors } from '../../analysis/spectra/confidence.ts';
import { findPeaks } from '../../analysis/spectra/peaks.ts';
import { effectiveBlocks, type Welch } from '../../analysis/spectra/welch.ts';
import { openFlow } from '../../artifacts/kinds/flow.ts';
import { writeModes } from '../../artifacts/kinds/modes.ts';
import { pointsOf } from '../../schemas/artifacts/flow.ts';
import { InputError } from '../../schemas/errors.ts';
import type { spod as step } from '../../schemas/steps/spod.ts';
import { strouhal } from '../../schemas/strouhal.ts';
import type { Activity } from '../activity.ts';

const FEW_BLOCKS = 3;

const activity = (async ({ settings, inputs, output, progress, warn }) => {
  const { grid, fields, frames, timed, resolvedShare, ...known } = inputs.flow.meta;
  const { speedMs = known.speedMs, referenceLengthM = known.referenceLengthM } = settings;
  const scales = { speedMs, referenceLengthM };
  const flow = await openFlow(inputs.flow);
  const weights = await rankingWeights(flow, settings.components);
  const welch = planBlocks(rankedPart(flow, weights), timed, settings);
  const { frequency, rateHz, blockSize, blocks } = welch;
  const modes = Math.min(settings.modes, blocks);
  const askedBins = nearestBins(settings.shapesAtHz, welch, rateHz);
  checkShapesFit(2 * modes * askedBins.length, flow, 'Lower `modes`, or list fewer frequencies in `shapesAtHz`.');

  const onProgress = (done: number, total: number) => progress({ done, total, unit: 'point' });
  const components = Object.keys(weights);
  const { eigenvalues, shapes } = await spod(flow, welch, weights, onProgress);
  const independent = effectiveBlocks(welch);
  const confidence = confidenceFactors(independent);
  const leading = eigenvalues.filter((_, index) => index % blocks === 0);
  const found = findPeaks(leading, confidence.upper);
  const bins = [...new Set([...askedBins, ...found.map(({ bin }) => bin)])].sort((a, b) => a - b);
  await writeModes(output, { frequency, eigenvalues }, pointsOf(grid), await shapes(bins, modes));

  if (independent < FEW_BLOCKS) {
    warn(
      `The spectrum averages the worth of only ${independent.toFixed(1)} independent blocks, so an eigenvalue may be ` +
        `${confidence.upper.toFixed(0)} times too low. Give it more frames or lower \`blockSize\`.`,
    );
  }
  const peaks = found.map(({ bin, harmonic }) => {
    return { hz: frequency[bin], strouhal: strouhal(frequency[bin], scales), eigenvalue: leading[bin], harmonic };
  });
  const [{ hz: peakHz, strouhal: peakStrouhal }] = peaks;
  const cut = { rateHz, blockSize, overlap: blockSize - welch.hop, blocks, effectiveBlocks: independent };
  const shapesHz = bins.map((bin) => frequency[bin]);
  return {
    meta: {
      method: 'spod',
      grid,
      fields,
      frames,
      components,
      modes,
      ...scales,
      ...cut,
      confidence,
      peaks,
      shapesHz,
      resolvedShare,
    },
    chosen: { components, modes, blockSize, overlap: cut.overlap, ...scales },
    metrics: {
      peakHz,
      ...(peakStrouhal && { peakStrouhal }),
      resolutionHz: frequency[1],
      blocks,
      ...(resolvedShare !== undefined && { resolvedShare }),
    },
  };
}) satisfies Activity<typeof step>;

export default activity;

function nearestBins(wanted: 'all' | number | number[], { frequency }: Welch, rateHz: number): number[] {
  if (wanted === 'all') return [...frequency.keys()];
  return [wanted].flat().map((hz) => {
    if (hz <= rateHz / 2) return Math.min(Math.round(hz / frequency[1]), frequency.length - 1);
    throw new InputError(`\`shapesAtHz\` has ${hz}, but this flow resolves only up to ${rateHz / 2} Hz. Remove it.`);
  });
}
