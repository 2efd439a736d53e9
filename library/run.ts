import { execa } from 'execa';
import { packageFile } from '../runtime/package-files.ts';
import type { RunDocument } from '../schemas/run-document.ts';

export interface RunOptions {
  /** By `STEP.SETTING`. */
  set?: Record<string, unknown>;
  /** Steps to run again although they are cached. */
  force?: string[];
  failFast?: boolean;
  /** Leaves progress off stderr. */
  quiet?: boolean;
  /** Stops the run as Ctrl-C does. */
  signal?: AbortSignal;
}

/** Runs a spec as `pipeline run` does. A failed step shows in the result's `status`; a wrong spec throws. */
export function run(file: string, options: RunOptions = {}): Promise<RunDocument> {
  return callCommand(['run'], file, options);
}

/** Runs a sweep as `pipeline sweep` does. `grid` lists values by `STEP.SETTING`. */
export function sweep(
  file: string,
  options: RunOptions & { grid?: Record<string, unknown[]> } = {},
): Promise<RunDocument> {
  const axes = Object.entries(options.grid ?? {}).map(
    ([address, values]) => `--grid=${address}=${JSON.stringify(values).slice(1, -1)}`,
  );
  return callCommand(['sweep', ...axes], file, options);
}

/** A process of its own keeps Temporal's threads and the signal handlers out of the caller's. JSON is also YAML. */
async function callCommand(
  words: string[],
  file: string,
  { set = {}, force = [], failFast, quiet, signal }: RunOptions,
): Promise<RunDocument> {
  const options = [
    ...Object.entries(set).map(([address, value]) => `--set=${address}=${JSON.stringify(value)}`),
    ...force.map((step) => `--force=${step}`),
    ...(failFast ? ['--fail-fast'] : []),
  ];
  const { stdout, shortMessage } = await execa(
    process.execPath,
    [packageFile('dist', 'pipeline.js'), ...words, ...options, '--json', '--', file],
    {
      stderr: quiet ? 'ignore' : 'inherit',
      cancelSignal: signal,
      killSignal: 'SIGINT',
      forceKillAfterDelay: false,
      reject: false,
    },
  );
  const document = (stdout ? JSON.parse(stdout) : { error: shortMessage }) as RunDocument | { error: string };
  if ('error' in document) throw new Error(document.error);
  return document;
}
