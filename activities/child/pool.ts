import { availableParallelism } from 'node:os';
import { ensureTensorFlow } from '../../runtime/install-tensorflow.ts';
import { threadEnvironment } from '../../runtime/tensorflow-layout.ts';
import type { JobArgument, JobName, JobValue } from '../job-table.ts';
import { type CallOptions, Child } from './child.ts';

/** TensorFlow fixes its threads when it loads, so children differ in these two things. */
export interface ChildKind {
  tensorFlow: boolean;
  threads: number;
}

export interface PoolOptions {
  say(line: string): void;
  /** Values that no child may inherit, since users' programs run there and their output is stored. */
  secrets: string[];
}

/** Keeps children warm between jobs. */
export class ChildPool {
  private idle: { kind: string; child: Child }[] = [];
  private readonly all = new Set<Child>();

  constructor(private readonly options: PoolOptions) {}

  async call<Name extends JobName>(
    name: Name,
    argument: JobArgument<Name>,
    options: ChildKind & CallOptions,
  ): Promise<JobValue<Name>> {
    const child = await this.take(options);
    try {
      return (await child.call(name, argument, options)) as JobValue<Name>;
    } finally {
      this.giveBack(options, child);
    }
  }

  /** Starts a child ahead of need, while other things start too. */
  async warm(kind: ChildKind): Promise<void> {
    this.giveBack(kind, await this.start(kind));
  }

  close(): void {
    for (const child of this.all) this.retire(child);
  }

  private async take(kind: ChildKind): Promise<Child> {
    const ready = this.idle.find((entry) => entry.kind === nameOf(kind) && entry.child.reusable);
    this.idle = this.idle.filter((entry) => entry !== ready);
    return ready?.child ?? this.start(kind);
  }

  private async start({ tensorFlow, threads }: ChildKind): Promise<Child> {
    const { say, secrets } = this.options;
    const inherited = Object.entries(process.env).filter(([, value]) => !secrets.includes(value ?? ''));
    const native = tensorFlow && { ...(await ensureTensorFlow(say)).env, ...threadEnvironment(threads) };
    const child = new Child({ ...Object.fromEntries(inherited), ...native }, tensorFlow);
    this.all.add(child);
    return child;
  }

  private giveBack(kind: ChildKind, child: Child): void {
    if (child.reusable) this.idle.unshift({ kind: nameOf(kind), child });
    else this.retire(child);
    for (const surplus of this.idle.splice(availableParallelism() + 2)) this.retire(surplus.child);
  }

  private retire(child: Child): void {
    child.kill();
    this.all.delete(child);
  }
}

function nameOf({ tensorFlow, threads }: ChildKind): string {
  return tensorFlow ? `TensorFlow on ${threads}` : 'plain';
}
