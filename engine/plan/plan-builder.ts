import { availableParallelism } from 'node:os';
import { canonicalJson } from '../../artifacts/hash.ts';
import type { Store } from '../../artifacts/store/store.ts';
import { findArtifact, isUsable, readManifest } from '../../artifacts/store/stored-artifacts.ts';
import { InputError, UsageError } from '../../schemas/errors.ts';
import { splitMember, typeableNames } from '../../schemas/members.ts';
import type { PlannedStep, Variant } from '../../schemas/run.ts';
import { LIMITS } from '../../schemas/spec.ts';
import { stepTypes } from '../../schemas/steps/index.ts';
import { suggest } from '../../schemas/suggest.ts';
import type { Problems } from '../spec/problems.ts';
import type { Written, WrittenSteps } from '../spec/steps.ts';
import { type CheckedStep, checkStep } from './check-step.ts';
import { expandSteps, type Link, type SingleStep } from './expand-steps.ts';
import { FileLists } from './file-lists.ts';

/** The steps of one variant by name, each after its inputs. */
type LinkedSteps = Map<string, { step: CheckedStep; inputs: Link[] }>;

/** Merges variants into one list of steps, in which a step that several of them share stands once. */
export class PlanBuilder {
  readonly lists = new FileLists();
  private readonly steps: (CheckedStep & Omit<PlannedStep, 'threads'>)[] = [];
  private readonly checked = new Map<Written, CheckedStep | undefined>();
  private readonly signatures = new Map<CheckedStep, string>();
  private readonly indexes = new Map<string, number>();
  private links = 0;

  constructor(
    private readonly store: Store,
    private readonly problems: Problems,
    private readonly where: string,
  ) {}

  async add(written: WrittenSteps, variant?: string): Promise<Variant['steps']> {
    const linked: LinkedSteps = new Map();
    const counts = { steps: 0, links: 0 };
    for (const single of expandSteps(written, this.problems)) {
      counts.steps++;
      counts.links += single.inputs.length;
      this.refuseOverLimits(counts);
      if (!this.checked.has(single.written)) this.checked.set(single.written, await this.check(single));
      const step = this.checked.get(single.written);
      if (step) linked.set(single.name, { step, inputs: single.inputs });
    }
    this.problems.throwIfAny();
    checkLinks(linked, this.problems);
    this.problems.throwIfAny();
    const own = new Map<string, number>();
    for (const [name, { step, inputs }] of linked) {
      const index = this.place(
        name,
        step,
        Object.fromEntries(inputs.map(({ port, from }) => [port, own.get(from) ?? 0])),
      );
      own.set(name, index);
      if (variant !== undefined) this.steps[index].variants.push(variant);
    }
    return Object.fromEntries(own);
  }

  planned(): PlannedStep[] {
    const [cores, alike] = [availableParallelism(), new Map<string, number>()];
    for (const { uses } of this.steps) alike.set(uses, (alike.get(uses) ?? 0) + 1);
    return this.steps.map((step) => {
      const share = Math.max(1, Math.floor(cores / (alike.get(step.uses) ?? 1)));
      return { ...step, threads: step.threads ?? stepTypes[step.uses].threads?.(step.settings, cores, share) ?? 1 };
    });
  }

  private place(name: string, step: CheckedStep, inputs: PlannedStep['inputs']): number {
    if (!this.signatures.has(step)) this.signatures.set(step, canonicalJson(step));
    const signature = name + this.signatures.get(step) + canonicalJson(inputs);
    const known = this.indexes.get(signature);
    if (known !== undefined) return known;
    this.links += Object.keys(inputs).length;
    this.refuseOverLimits({ steps: this.steps.length + 1, links: this.links });
    this.indexes.set(signature, this.steps.length);
    return this.steps.push({ name, ...step, inputs, variants: [], force: false }) - 1;
  }

  /** An `artifact` step gives whatever kind its artifact is, which only the store knows. */
  private async check({ name, written }: SingleStep): Promise<CheckedStep | undefined> {
    const step = checkStep(name, written, this.lists, this.problems);
    if (!step || !stepTypes[step.uses].storedId) return step;
    const typed = stepTypes[step.uses].storedId?.(step.settings);
    if (typed === undefined) return this.checkPortable(step, name, written);
    const id = await findArtifact(this.store, typed);
    const manifest = id && (await isUsable(this.store, id)) && (await readManifest(this.store, id));
    if (manifest) return { ...step, output: manifest.kind, settings: { id } };
    const fault = id
      ? 'is damaged or was removed. Run the pipeline that made it again'
      : `is not in ${this.store.location}. \`pipeline status RUN\` shows a run's ids`;
    const source = written.fields.get('with.id')?.source ?? written.source;
    return this.problems.add(source.where(), `${name}: artifact ${typed} ${fault}.`);
  }

  private async checkPortable(step: CheckedStep, name: string, written: Written): Promise<CheckedStep | undefined> {
    const { openPortable } = await import('../../export/portable/read.ts');
    try {
      const { artifact: id, kind } = await openPortable(this.lists.found[step.files.file][0].path);
      return { ...step, output: kind, settings: { ...step.settings, id } };
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      const source = written.fields.get('with.file')?.source ?? written.source;
      return this.problems.add(source.where(), `${name}.file: ${error.message}`);
    }
  }

  private refuseOverLimits({ steps, links }: { steps: number; links: number }): void {
    if (steps <= LIMITS.steps && links <= LIMITS.links) return;
    const most = steps > LIMITS.steps ? `${LIMITS.steps} steps` : `${LIMITS.links} inputs`;
    throw new UsageError(`${this.where}: the plan has more than ${most}, the most that one run takes. Split it.`);
  }
}

/** Checks that each input names a step, and one that gives the right kind. */
function checkLinks(steps: LinkedSteps, problems: Problems): void {
  for (const [name, { step, inputs }] of steps) {
    const ports = new Map(Object.entries(stepTypes[step.uses].inputs));
    for (const { port, from, source } of inputs) {
      const [[own], [writtenPort]] = [name, port].map(splitMember);
      const wanted = ports.get(writtenPort);
      const given = steps.get(from)?.step.output;
      if (given && (!wanted || given === wanted)) continue;
      const fitting = typeableNames(
        [...steps]
          .filter(([other, { step }]) => splitMember(other)[0] !== own && (!wanted || step.output === wanted))
          .map(([name]) => ({ name })),
      );
      const help =
        fitting.length > 0
          ? `Use ${fitting.slice(0, 5).join(' or ')}.`
          : 'Add a step that gives one; `pipeline steps` lists them.';
      const fault = given
        ? `needs a ${wanted}, but ${splitMember(from)[0]} gives a ${given}. ${help}`
        : `names "${from}", which is no step. ${suggest(from, fitting)}`;
      problems.add(source.where(), `${own}.inputs.${writtenPort} ${fault}`);
      break;
    }
  }
}
