import type { Artifact } from '../artifacts/artifact.ts';
import type { Run } from '../schemas/run.ts';

/** The figures and the player, as HTML. It depends on the plan, the ranking and the artifacts alone. */
export async function buildFindings(_run: Run, _open: (id: string) => Artifact): Promise<string> {
  return '';
}
