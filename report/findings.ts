import type { Artifact } from '../artifacts/artifact.ts';
import type { Run } from '../schemas/run.ts';

import { resultsOf } from './results.ts';

/** The player and the figures, as HTML. It depends on the plan, the ranking and the artifacts alone. */
export async function buildFindings(run: Run, open: (id: string) => Artifact): Promise<string> {
  if (resultsOf(run, open).size === 0 && !run.ranking?.length) return '';
  const { figureSections } = await import('./sections/figures.ts');
  return (await figureSections(run, open)).text;
}
