import { basename, extname } from 'node:path';
import { canonicalJson } from '../../artifacts/hash.ts';
import { RememberedHashes } from '../../artifacts/store/remembered-hashes.ts';
import type { Store } from '../../artifacts/store/store.ts';
import { findArtifact, isUsable, readManifest } from '../../artifacts/store/stored-artifacts.ts';
import { UsageError } from '../../schemas/errors.ts';
import type { Plan, PlannedStep, Request, Variant } from '../../schemas/run.ts';
import { LIMITS } from '../../schemas/spec.ts';
import { suggest } from '../../schemas/suggest.ts';
import { Problems } from '../spec/problems.ts';
import { readLayers } from '../spec/read-files.ts';
import { applyOverrides, mergeSteps, type WrittenStep, type WrittenSteps } from '../spec/steps.ts';
import { expandSweep, parseAssignments, type WrittenSweep } from '../spec/variants.ts';
import { type CheckedStep, checkStep } from './check-step.ts';
import { FileLists } from './file-lists.ts';
import { orderSteps } from './order-steps.ts';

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
  const { steps, lists } = builder;
  markForced(steps, request.force);
  const name =
    layers.find(({ content }) => content.name)?.content.name ?? basename(request.file, extname(request.file));
  const specs = layers.map(({ path, text }) => ({ path, text }));
  return { name, request, specs, steps, lists, variants, rank: sweep && rankOf(sweep, steps), best: sweep?.best };
}

/** Merges variants into one list of steps, in which a step that several of them share stands once. */
class PlanBuilder {
  readonly steps: PlannedStep[] = [];
  readonly lists = new FileLists();
  private readonly checked = new Map<WrittenStep, CheckedStep | undefined>();
  private readonly signatures = new Map<CheckedStep, string>();
  private readonly indexes = new Map<string, number>();
  private links = 0;

  constructor(
    private readonly store: Store,
    private readonly problems: Problems,
    private readonly where: string,
  ) {}

  async add(written: WrittenSteps, variant?: string): Promise<Variant['steps']> {
    this.refuseOver(written.size, LIMITS.steps, 'steps');
    const checked = new Map<string, CheckedStep>();
    for (const [name, step] of written) {
      if (!this.checked.has(step))
        this.checked.set(step, await this.withKind(checkStep(name, step, this.lists, this.problems)));
      const result = this.checked.get(step);
      if (result) checked.set(name, result);
    }
    this.problems.throwIfAny();
    const own = new Map<string, number>();
    for (const step of orderSteps(checked, this.problems)) {
      const index = this.place(
        step,
        Object.fromEntries(step.inputs.map(({ port, from }) => [port, own.get(from) ?? 0])),
      );
      own.set(step.planned.name, index);
      if (variant !== undefined) this.steps[index].variants.push(variant);
    }
    return Object.fromEntries(own);
  }

  private place(step: CheckedStep, inputs: PlannedStep['inputs']): number {
    if (!this.signatures.has(step)) this.signatures.set(step, canonicalJson(step.planned));
    const signature = this.signatures.get(step) + canonicalJson(inputs);
    const known = this.indexes.get(signature);
    if (known !== undefined) return known;
    this.links += step.inputs.length;
    this.refuseOver(this.links, LIMITS.links, 'inputs');
    this.refuseOver(this.steps.length + 1, LIMITS.steps, 'steps');
    this.indexes.set(signature, this.steps.length);
    return this.steps.push({ ...step.planned, inputs, variants: [], force: false }) - 1;
  }

  /** An `artifact` step gives whatever kind its artifact is, which only the store knows. */
  private async withKind(step: CheckedStep | undefined): Promise<CheckedStep | undefined> {
    if (step?.planned.uses !== 'artifact') return step;
    const { name, settings } = step.planned;
    const id = await findArtifact(this.store, String(settings.id));
    const manifest = id && (await isUsable(this.store, id)) && (await readManifest(this.store, id));
    if (manifest) return { ...step, planned: { ...step.planned, output: manifest.kind, settings: { id } } };
    const fault = id
      ? 'is damaged or was removed. Run the pipeline that made it again'
      : `is not in ${this.store.location}. \`pipeline status RUN\` shows a run's ids`;
    return this.problems.add(step.source.where('with', 'id'), `${name}: artifact ${settings.id} ${fault}.`);
  }

  private refuseOver(count: number, most: number, things: string): void {
    if (count > most)
      throw new UsageError(
        `${this.where}: the plan has more than ${most} ${things}, the most that one run takes. Split it.`,
      );
  }
}

function markForced(steps: PlannedStep[], forced: string[]): void {
  for (const typed of forced) {
    const named = steps.filter(
      ({ name, variants }) => name === typed || variants.some((variant) => `${variant}/${name}` === typed),
    );
    if (named.length === 0)
      throw new UsageError(`--force ${typed}: there is no such step. ${suggest(typed, namesOf(steps))}`);
    for (const step of named) step.force = true;
  }
}

/** Without `rank`, a sweep with one `evaluate` step ranks by validation error, so that test frames pick nothing. */
function rankOf({ rank }: WrittenSweep, steps: PlannedStep[]): string | undefined {
  if (!rank) {
    const scores = namesOf(steps.filter(({ uses }) => uses === 'evaluate'));
    return scores.length === 1 ? `${scores[0]}.validationError` : undefined;
  }
  const [name, metric] = rank.address.split('.');
  if (metric && steps.some((step) => step.name === name)) return rank.address;
  const help = metric ? `There is no step "${name}". ${suggest(name, namesOf(steps))}` : '';
  throw new UsageError(`${rank.source.where()}: \`rank\` takes STEP.METRIC, such as score.validationError. ${help}`);
}

function namesOf(steps: PlannedStep[]): string[] {
  return [...new Set(steps.map(({ name }) => name))];
}
