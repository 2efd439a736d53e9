import { availableParallelism, cpus, totalmem } from 'node:os';
import { tensorFlowReceipt } from '../runtime/versions.ts';
import { type Line, type Size, significant, type Timing } from './row.ts';

export const TABLE_HEAD = [
  '| Work | LatentFlow | Against | Measured | Target | Met |',
  '| --- | --- | --- | --- | --- | --- |',
].join('\n');

export function tableLine({ work, ours, against, checks }: Line): string {
  const cells = [
    work,
    timingText(ours),
    against ? `${against.name}: ${timingText(against)}` : '',
    checks.map(({ found }) => found).join(', '),
    checks.map(({ target }) => target).join(', '),
    checks.every(({ met }) => met) ? 'yes' : '**no**',
  ];
  return `| ${cells.join(' | ')} |`;
}

export function conditions({ width, height }: Size, seed: number): string {
  const tensorFlow = tensorFlowReceipt();
  return (
    `Grid ${width} × ${height}, seed ${seed}. ${cpus()[0].model}, ${availableParallelism()} cores, ` +
    `${Math.round(totalmem() / 2 ** 30)} GiB. Node ${process.versions.node}, ` +
    `TensorFlow ${tensorFlow?.version} on the ${tensorFlow?.device.toUpperCase()}.`
  );
}

function timingText({ seconds, peakBytes }: Timing): string {
  const time = seconds < 1 ? `${significant(1000 * seconds)} ms` : `${significant(seconds)} s`;
  return `${time}, ${Math.round(peakBytes / 1e6)} MB`;
}
