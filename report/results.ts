import type { Artifact } from '../artifacts/artifact.ts';
import type { Kind } from '../schemas/artifacts/index.ts';
import { isDone, type Run } from '../schemas/run.ts';
import { featuredSteps } from './featured.ts';

/** A step's artifact among its neighbours in the run, from which figures take what they show beside it. */
export interface Result<K extends Kind = Kind> {
  name: string;
  artifact: Artifact<K>;
  inputs: Record<string, Result | undefined>;
  /** The results that were made from this one. */
  readers: Result[];
}

/** By index into the plan, for those of the featured steps that have something to show. */
export function resultsOf(run: Run, open: (id: string) => Artifact, including?: number): Map<number, Result> {
  const results = new Map<number, Result>();
  for (const index of featuredSteps(run, including)) {
    const { name, output, inputs } = run.plan.steps[index];
    const id = run.states[index].artifact;
    if (!id || !isDone(run.states[index]) || output === 'files') continue;
    const result: Result = { name, artifact: open(id), inputs: {}, readers: [] };
    for (const [port, input] of Object.entries(inputs)) {
      result.inputs[port] = results.get(input);
      results.get(input)?.readers.push(result);
    }
    results.set(index, result);
  }
  return results;
}

export function ofKind<K extends Kind>(result: Result | undefined, kind: K): Result<K> | undefined {
  return result?.artifact.kind === kind ? (result as Result<K>) : undefined;
}
