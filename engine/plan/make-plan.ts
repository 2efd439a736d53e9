import { basename, extname } from 'node:path';
import { RememberedHashes } from '../../artifacts/store/remembered-hashes.ts';
import type { Store } from '../../artifacts/store/store.ts';
import { UsageError } from '../../schemas/errors.ts';
import { splitMember, standsFor, typeableNames } from '../../schemas/members.ts';
import type { Plan, PlannedStep, Request, Variant } from '../../schemas/run.ts';
import { stepTypes } from '../../schemas/steps/index.ts';
import { suggest } from '../../schemas/suggest.ts';
import { Problems } from '../spec/problems.ts';
import { readLayers } from '../spec/read-files.ts';
import { applyOverrides, mergeSteps } from '../spec/steps.ts';
import { expandSweep, parseAssignments, type WrittenSweep } from '../spec/variants.ts';
import type { FileLists } from './file-lists.ts';
import { PlanBuilder } from './plan-builder.ts';

const DEFAULT_RANK = 'validationError';

/** Checks all that can be checked before any work, and then hashes the files. It writes nothing. */
export async function makePlan(store: Store, request: Request): Promise<Plan> {
  const { lists, ...plan } = await checkRequest(store, request);
  return { ...plan, fileLists: await lists.hashed(RememberedHashes.in(store.localFolder)) };
}

export async function checkRequest(
  store: Store,
  request: Request,
): Promise<Omit<Plan, 'fileLists'> & { lists: FileLists }> {
  const problems = new Problems();
  const layers = readLayers(request.file);
  const base = applyOverrides(mergeSteps(layers, problems), parseAssignments(request, 'set'), problems);
  problems.throwIfAny();
  if (base.size === 0)
    throw new UsageError(`${layers[0].where()}: the spec has no steps. \`pipeline init\` writes one to start from.`);
  const sweep = request.command === 'sweep' ? expandSweep(layers, request) : undefined;
  const builder = new PlanBuilder(store, problems, layers[0].where());
  const variants: Variant[] = [];
  if (!sweep) await builder.add(base);
  for (const { overrides, ...variant } of sweep?.variants ?? []) {
    variants.push({ ...variant, steps: await builder.add(applyOverrides(base, overrides, problems), variant.name) });
  }
  const [steps, lists] = [builder.planned(), builder.lists];
  markForced(steps, request.force);
  const name =
    layers.find(({ content }) => content.name)?.content.name ?? basename(request.file, extname(request.file));
  const specs = layers.map(({ path, text }) => ({ path, text }));
  return { name, request, specs, steps, lists, variants, rank: sweep && rankOf(sweep, steps), best: sweep?.best };
}

function markForced(steps: PlannedStep[], forced: string[]): void {
  for (const typed of forced) {
    // A variant's name may itself hold slashes.
    const [, variant, step] = typed.match(/^(?:(.*)\/)?(.*)$/s) ?? [];
    const named = steps.filter(
      ({ name, variants }) => standsFor(step, name) && (!variant || variants.includes(variant)),
    );
    if (named.length === 0)
      throw new UsageError(`--force ${typed}: there is no such step. ${suggest(typed, typeableNames(steps))}`);
    for (const step of named) step.force = true;
  }
}

/** Without `rank`, a sweep with one step that scores ranks by validation error, so that test frames pick nothing. */
function rankOf({ rank }: WrittenSweep, steps: PlannedStep[]): string | undefined {
  if (!rank) {
    const scoring = steps.filter(({ uses }) => stepTypes[uses].metrics.includes(DEFAULT_RANK));
    const names = new Set(scoring.map(({ name }) => splitMember(name)[0]));
    return names.size === 1 ? `${[...names][0]}.${DEFAULT_RANK}` : undefined;
  }
  const [name, metric] = rank.address.split('.');
  const types = steps.filter((step) => standsFor(name, step.name)).map(({ uses }) => stepTypes[uses]);
  const refuse = (fault: string): never => {
    throw new UsageError(`${rank.source.where()}: ${fault}`);
  };
  if (!metric) return refuse(`\`rank\` takes STEP.METRIC, such as score.${DEFAULT_RANK}.`);
  if (types.length === 0)
    return refuse(`there is no step "${name}" to rank by. ${suggest(name, typeableNames(steps))}`);
  const known = [...new Set(types.flatMap(({ metrics }) => metrics))];
  // Only a run can tell what a user's program measures.
  if (known.includes(splitMember(metric)[0]) || types.some((type) => type.programSetting ?? type.storedId))
    return rank.address;
  return refuse(`${name} has no metric "${metric}" to rank by. ${suggest(metric, known)}`);
}
