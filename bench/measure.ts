import { readdirSync, readFileSync } from 'node:fs';
import { execa, type Options } from 'execa';

const SAMPLE_MS = { first: 20, longest: 100 };

export interface Measured {
  /** From start to exit. */
  seconds: number;
  /** The most resident memory that the process and all its descendants held together. */
  peakBytes: number;
  stdout: string;
}

/** Runs a program to its end, and throws with its output if it fails. */
export async function measure([program, ...args]: string[], options: Pick<Options, 'cwd' | 'env'>): Promise<Measured> {
  const started = performance.now();
  const child = execa(program, args, { ...options, stdin: 'ignore' });
  let peakBytes = 0;
  const sample = (afterMs: number): NodeJS.Timeout =>
    setTimeout(() => {
      peakBytes = Math.max(peakBytes, treeBytes(child.pid as number));
      timer = sample(Math.min(1.2 * afterMs, SAMPLE_MS.longest));
    }, afterMs);
  let timer = sample(SAMPLE_MS.first);
  const { stdout } = await child.finally(() => clearTimeout(timer));
  return { seconds: (performance.now() - started) / 1000, peakBytes, stdout };
}

/** The quickest of several goes, which is the one that the rest of the machine disturbed least. */
export async function quickest<Result extends { seconds: number }>(
  goes: number,
  work: () => Promise<Result>,
): Promise<Result> {
  const results: Result[] = [];
  while (results.length < goes) results.push(await work());
  return results.reduce((best, result) => (result.seconds < best.seconds ? result : best));
}

/** The kernel's high-water marks catch a spike in one process that falls between two samples. */
function treeBytes(root: number): number {
  const processes = readdirSync('/proc')
    .filter((name) => /^\d+$/.test(name))
    .map(statusOf);
  const tree = processes.filter(({ pid }) => pid === root);
  for (const member of tree) tree.push(...processes.filter(({ parent }) => parent === member.pid));
  const together = tree.reduce((sum, { residentKb }) => sum + residentKb, 0);
  return 1024 * Math.max(together, ...tree.map(({ highestKb }) => highestKb));
}

function statusOf(pid: string): { pid: number; parent: number; residentKb: number; highestKb: number } {
  let status = '';
  try {
    status = readFileSync(`/proc/${pid}/status`, 'utf8');
  } catch {
    // The process ended after it was listed, so it holds no memory.
  }
  const field = (name: string) => Number(status.match(new RegExp(`^${name}:\\s+(\\d+)`, 'm'))?.[1] ?? 0);
  return { pid: Number(pid), parent: field('PPid'), residentKb: field('VmRSS'), highestKb: field('VmHWM') };
}
