import type { Progress } from '../../schemas/run.ts';

/** What a job can ask of the process that called it. */
export interface Callbacks {
  log(line: string): void;
  progress(progress: Omit<Progress, 'secondsLeft'>): void;
  saveCheckpoint(path: string): Promise<void>;
}

export interface JobContext extends Callbacks {
  signal: AbortSignal;
}

/** The default export of a file in `jobs/`. Its argument and result cross a process boundary as JSON. */
export type Job<Argument = never, Value = unknown> = (argument: Argument, context: JobContext) => Promise<Value>;

export interface Failure {
  name: string;
  message: string;
  stack?: string;
}

export type ToChild =
  { type: 'call'; job: string; argument: unknown } | { type: 'abort' } | { type: 'saved'; failure?: Failure };

export type FromChild =
  | { type: 'alive' }
  | { type: 'log'; line: string }
  | { type: 'progress'; progress: Omit<Progress, 'secondsLeft'> }
  | { type: 'checkpoint'; path: string }
  | { type: 'done'; value?: unknown; failure?: Failure; residentBytes: number };

export function describeFailure(error: unknown): Failure {
  const { name, message, stack } = error instanceof Error ? error : new Error(String(error));
  return { name, message, stack };
}
