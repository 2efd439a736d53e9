import { pivStep, pressureStep } from './ingest-steps.ts';
import type { FoundFlow } from './probe-flow.ts';
import type { FoundRecord, FoundTable } from './probe-table.ts';
import type { DraftStep } from './spec-text.ts';
import type { Survey } from './survey.ts';

/** Fewer cannot be split into frames to train, validate and test on. */
const LEAST_FRAMES = 20;
const LEAST_SPECTRUM_SAMPLES = 128;

/** The longest series is the flow. The record that pairs with it trains, and a further one is the one to infer from. */
export function draftSpec({ flows, tables, unused }: Survey): {
  steps: DraftStep[];
  found: string[];
  unused: string[];
} {
  const [flow, ...otherFlows] = flows.toSorted((a, b) => b.frames - a.frames);
  const table = (kind: FoundTable['kind'], rows?: number) =>
    tables.find((found) => found.kind === kind && found.rows === rows);
  const times = table('times', flow.frames);
  const isTimed = times !== undefined || flow.isTimed;
  const records = tables.filter((found) => found.kind === 'record').sort((a, b) => b.rows - a.rows);
  const isLater = ({ name }: FoundRecord): boolean => /fast|later|no.?piv/i.test(name.slice(name.lastIndexOf('/') + 1));
  const spanS = (times?.kind === 'times' && times.spanS) || flow.spanS;
  const coversRun = ({ rows, rateHz }: FoundRecord): boolean =>
    !!rateHz && rows > flow.frames && rows / rateHz > 0.9 * spanS;
  const paired =
    records.find((record) => isTimed && coversRun(record) && !isLater(record)) ??
    records.find((record) => record.rows === flow.frames) ??
    records.find((record) => !isLater(record)) ??
    records.at(0);
  const alike = records.filter(
    (record) => record !== paired && record.taps === paired?.taps && record.rows !== flow.frames,
  );
  const fast = alike.find(isLater) ?? alike.at(0);
  const taps = table('taps', paired?.taps);
  const tubing = tables.find(({ kind }) => kind === 'tubing');
  const longer = alike.find((record) => record !== fast && record.rows > (paired?.rows ?? 0));
  const byTime = paired !== undefined && paired.rows !== flow.frames;

  const steps = [pivStep(flow, describeFlow(flow), times, byTime)];
  if (paired)
    steps.push(pressureStep('pressure', paired, describeRecord(paired), { taps, tubing, longer, needsRate: byTime }));
  if (fast) steps.push(pressureStep('fast', fast, describeRecord(fast), { taps, tubing, needsRate: true }));
  if (paired && flow.frames >= LEAST_FRAMES)
    steps.push(...methodSteps(fast ? 'fast' : 'pressure', fast ?? paired, !!taps));
  else if (flow.frames > 2) {
    const comment = `Training needs a pressure record and at least ${LEAST_FRAMES} snapshots, so this only decomposes the flow.`;
    steps.push({ name: 'modes', uses: 'pod', inputs: { flow: 'piv' }, comment });
  }
  const used = [paired, fast, times, taps];
  const line = (found: FoundTable): string =>
    `${found.name}: ${found.kind === 'record' ? describeRecord(found) : `${found.kind}, ${found.rows} rows`}`;
  const flowLine = (found: FoundFlow): string =>
    `${Array.isArray(found.files) ? `${found.files[0]}, …` : found.files}: ${describeFlow(found)}`;
  return {
    steps,
    found: [flowLine(flow), ...tables.filter((found) => used.includes(found)).map(line)],
    unused: [...otherFlows.map(flowLine), ...tables.filter((found) => !used.includes(found)).map(line), ...unused],
  };
}

function methodSteps(source: string, record: FoundRecord, hasTaps: boolean): DraftStep[] {
  const hasSpectrum = record.rateHz !== undefined && record.rows >= LEAST_SPECTRUM_SAMPLES;
  const spectrumHint = hasSpectrum ? '' : ' With a `rateHz` there, a `spod` step on this flow adds its spectrum.';
  return [
    {
      name: 'data',
      uses: 'normalize',
      inputs: { flow: 'piv', pressure: 'pressure' },
      comment: 'Learn a latent space of the fields and the map from pressure into it. Score both on held-out frames.',
    },
    { name: 'vae', uses: 'train-vae', inputs: { data: 'data' } },
    { name: 'p2z', uses: 'train-p2z', inputs: { data: 'data', latent: 'vae' } },
    { name: 'score', uses: 'evaluate', inputs: { estimator: 'p2z', data: 'data' } },
    {
      name: 'wake',
      uses: 'infer',
      inputs: { estimator: 'p2z', pressure: source },
      settings: { frames: record.rows > 2048 ? 1024 : undefined },
      comment: `Recover the flow at the rate of the pressure.${spectrumHint}`,
    },
    ...(hasTaps ? [{ name: 'match', uses: 'synchronize', inputs: { flow: 'wake', data: 'data' } }] : []),
    ...(hasSpectrum ? [{ name: 'spectrum', uses: 'spod', inputs: { flow: 'wake' } }] : []),
  ];
}

function describeFlow({ frames, first: { x, y, format } }: FoundFlow): string {
  return `${frames} snapshot${frames === 1 ? '' : 's'} of ${x.length} × ${y.length} vectors (${format})`;
}

function describeRecord({ rows, taps, unit, rateHz }: FoundRecord): string {
  return `${rows} samples of ${taps} taps${unit ? ` in ${unit}` : ''}${rateHz ? ` at ${Number(rateHz.toPrecision(6))} Hz` : ''}`;
}
