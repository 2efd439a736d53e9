import { NAME, stepOptions } from '../../schemas/spec.ts';
import { suggest } from '../../schemas/suggest.ts';
import { type Problems, type Source, unknownKey } from './problems.ts';
import type { Layer } from './read-files.ts';

const GROUPS = ['with', 'inputs'];
const SINGLES = ['uses', ...Object.keys(stepOptions.shape)];

export interface Field {
  /** Null where a later file or option removed it. */
  value: unknown;
  source: Source;
}

/** A step as written, by the units in which it merges: `uses`, `retry`, `with.epochs`, `inputs.data`. */
export interface WrittenStep {
  source: Source;
  fields: ReadonlyMap<string, Field>;
}

export type WrittenSteps = ReadonlyMap<string, WrittenStep>;

export interface Override extends Field {
  address: string;
}

export function mergeSteps(layers: Layer[], problems: Problems): WrittenSteps {
  const steps = new Map<string, WrittenStep>();
  for (const layer of layers.toReversed()) {
    for (const [name, written] of Object.entries(layer.content.steps ?? {})) {
      const source = within(layer, 'steps', name);
      if (written === null && steps.delete(name)) continue;
      if (!NAME.test(name))
        problems.add(source.where(), `"${name}" cannot name a step. Use up to 64 letters, digits, - and _.`);
      else if (!isRecord(written))
        problems.add(source.where(), `${name} needs at least \`uses\`, or a step of its name to remove.`);
      else steps.set(name, mergeStep(name, steps.get(name), written, source, problems));
    }
  }
  return steps;
}

/** Steps that no override touches stay the same objects, so a sweep checks each only once. */
export function applyOverrides(steps: WrittenSteps, overrides: Override[], problems: Problems): WrittenSteps {
  const changed = new Map(steps);
  for (const { address, value, source } of overrides) {
    const [name, ...path] = address.split('.');
    const step = changed.get(name);
    if (!step) problems.add(source.where(), `there is no step "${name}". ${suggest(name, [...changed.keys()])}`);
    else if (path.length === 0 && value === null) changed.delete(name);
    else if (path.length === 0) problems.add(source.where(), `name a setting of the step, as in ${name}.SETTING.`);
    else if (path.length === 1 && GROUPS.includes(path[0]))
      changed.set(name, mergeStep(name, step, { [path[0]]: value }, source, problems));
    else {
      if (!GROUPS.includes(path[0]) && !SINGLES.includes(path[0])) path.unshift('with');
      const field = path.splice(0, GROUPS.includes(path[0]) ? 2 : 1).join('.');
      const merged = setInside(step.fields.get(field)?.value, path, value);
      changed.set(name, { ...step, fields: new Map(step.fields).set(field, { value: merged, source }) });
    }
  }
  return changed;
}

/** The fields of `with` or `inputs` by their own names, or without a group the step's other fields. */
export function fieldsOf({ fields }: WrittenStep, group?: string): Map<string, Field> {
  const chosen = [...fields].filter(([name]) => (group ? name.startsWith(`${group}.`) : SINGLES.includes(name)));
  return new Map(chosen.map(([name, field]) => [group ? name.slice(group.length + 1) : name, field]));
}

export function within({ folder, where }: Source, ...keys: PropertyKey[]): Source {
  return { folder, where: (...deeper) => where(...keys, ...deeper) };
}

function mergeStep(
  name: string,
  base: WrittenStep | undefined,
  written: object,
  source: Source,
  problems: Problems,
): WrittenStep {
  const fields = new Map(base?.fields);
  for (const [key, value] of Object.entries(written)) {
    if (SINGLES.includes(key)) fields.set(key, { value, source: within(source, key) });
    else if (!GROUPS.includes(key))
      problems.add(
        source.where(key),
        `${unknownKey(name, key, [...GROUPS, ...SINGLES])} A step's own settings go under \`with\`.`,
      );
    else if (value === null)
      for (const inner of fieldsOf({ source, fields }, key).keys()) fields.delete(`${key}.${inner}`);
    else if (!isRecord(value))
      problems.add(source.where(key), `${name}.${key} takes NAME: VALUE pairs, with a space after each colon.`);
    else
      for (const [inner, item] of Object.entries(value)) {
        // An inherited setting goes for good, since a new `uses` may not know its name.
        if (item === null && fields.delete(`${key}.${inner}`)) continue;
        fields.set(`${key}.${inner}`, { value: item, source: within(source, key, inner) });
      }
  }
  return { source: 'uses' in written || !base ? source : base.source, fields };
}

function setInside(outer: unknown, [key, ...rest]: string[], value: unknown): unknown {
  if (key === undefined) return value;
  const { [key]: inner, ...others } = isRecord(outer) ? outer : {};
  return value === null && rest.length === 0 ? others : { ...others, [key]: setInside(inner, rest, value) };
}

function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}
