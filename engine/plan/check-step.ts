import { normalize, resolve } from 'node:path';
import { buildInfo } from '../../runtime/build-info.ts';
import { InputError } from '../../schemas/errors.ts';
import type { PlannedStep, Settings } from '../../schemas/run.ts';
import { NAME, stepOptions } from '../../schemas/spec.ts';
import type { StepType } from '../../schemas/step.ts';
import { inputVariable } from '../../schemas/steps/command.ts';
import { stepTypes } from '../../schemas/steps/index.ts';
import { suggest } from '../../schemas/suggest.ts';
import type { Problems, Source } from '../spec/problems.ts';
import { type Field, fieldsOf, type Written } from '../spec/steps.ts';
import type { FileLists } from './file-lists.ts';
import { isFile } from './find-files.ts';

const DAY_S = 86_400;

/** A step that is right in itself. How it joins the others is checked apart, and they decide its default `threads`. */
export type CheckedStep = Omit<PlannedStep, 'name' | 'variants' | 'inputs' | 'force' | 'threads'> & {
  threads?: number;
};

export function checkStep(
  name: string,
  written: Written,
  lists: FileLists,
  problems: Problems,
): CheckedStep | undefined {
  const own = fieldsOf(written);
  const { uses, ...given } = valuesOf(own, ['uses', ...Object.keys(stepOptions.shape)]);
  if (typeof uses !== 'string' || !Object.hasOwn(stepTypes, uses)) {
    const fault = uses === undefined ? 'has no `uses`' : `uses "${uses}", which is no step type`;
    return problems.add(
      placeIn(own, written)('uses'),
      `${name} ${fault}. ${suggest(String(uses ?? ''), Object.keys(stepTypes))}`,
    );
  }
  const type = stepTypes[uses];
  const fields = fieldsOf(written, 'with');
  const options = problems.parse(stepOptions, given, name, placeIn(own, written));
  const parsed = problems.parse(
    type.settings,
    valuesOf(fields, Object.keys(type.settings.shape)),
    name,
    placeIn(fields, written),
  );
  checkPorts(name, uses, written, problems);
  if (!options || !parsed) return undefined;
  const guarded = <Value>(setting: string, check: () => Value): Value | undefined => {
    try {
      return check();
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      return problems.add(
        placeIn(fields, written)(setting),
        `${[name, setting].filter(Boolean).join('.')}: ${error.message}`,
      );
    }
  };
  const settings: Settings | undefined = guarded('', () => type.resolve?.(parsed) ?? parsed);
  if (!settings) return undefined;
  const files: PlannedStep['files'] = {};
  for (const setting of type.fileSettings ?? []) {
    const patterns = [settings[setting]].flat().filter((pattern) => typeof pattern === 'string');
    const folder = fields.get(setting)?.source.folder ?? written.source.folder;
    if (patterns.length === 0) continue;
    const list = guarded(setting, () =>
      lists.find(patterns, folder, { deep: type.programSetting !== undefined, single: !takesMany(type, setting) }),
    );
    if (list === undefined) return undefined;
    files[setting] = list;
  }
  const program = type.programSetting;
  if (program)
    files[program] = lists.add(
      namedFiles(settings[program] as unknown[], fields.get(program)?.source ?? written.source),
    );
  const names = Object.entries(files).map(([setting, list]) => [setting, lists.found[list].map((file) => file.name)]);
  guarded('', () => type.checkFileNames?.(Object.fromEntries(names), settings));
  return {
    uses,
    output: type.output,
    settings,
    files,
    code: buildInfo().code[uses] ?? '',
    threads: options.threads,
    queue: options.queue ?? type.queue ?? 'default',
    attempts: options.retry.attempts,
    timeoutS: options.timeout ?? (type.queue === 'train' ? 14 * DAY_S : DAY_S),
  };
}

function checkPorts(name: string, uses: string, written: Written, problems: Problems): void {
  const { inputs: ports, anyInputs } = stepTypes[uses];
  const given = [...fieldsOf(written, 'inputs')].filter(([, { value }]) => value !== null);
  const unknown = given.filter(([port]) => (anyInputs ? !NAME.test(port) : !Object.hasOwn(ports, port)));
  for (const [port, { source }] of unknown) {
    problems.add(
      source.where(),
      `${name} (${uses}) has no input "${port}". ${anyInputs ? 'Use letters, digits and _.' : suggest(port, Object.keys(ports))}`,
    );
  }
  const variables = new Map<string, string>();
  for (const [port, { source }] of anyInputs ? given : []) {
    const other = variables.get(inputVariable(port));
    if (other)
      problems.add(
        source.where(),
        `the inputs ${other} and ${port} of ${name} would both be ${inputVariable(port)}. Rename one.`,
      );
    variables.set(inputVariable(port), port);
  }
  for (const [port, kind] of Object.entries(ports)) {
    if (unknown.length > 0 || given.some(([other]) => other === port)) continue;
    problems.add(
      written.source.where(),
      `${name} (${uses}) needs \`inputs: { ${port}: STEP }\`, from a step that gives a ${kind}.`,
    );
  }
}

/** Null removes a known setting. An unknown one stays, to be refused: `{ startS: 0,25 }` reads as a key 25 with null. */
function valuesOf(fields: Map<string, Field>, known: string[]): Settings {
  const kept = [...fields].filter(([name, { value }]) => value !== null || !known.includes(name));
  return Object.fromEntries(kept.map(([name, { value }]) => [name, value]));
}

function placeIn(fields: Map<string, Field>, step: Written): (...path: PropertyKey[]) => string {
  return (name, ...deeper) => fields.get(String(name))?.source.where(...deeper) ?? step.source.where();
}

function takesMany(type: StepType, setting: string): boolean {
  return type.settings.shape[setting].safeParse(['a', 'b']).success;
}

function namedFiles(words: unknown[], { folder }: Source): { name: string; path: string }[] {
  const files = words.map((word) => ({ name: normalize(String(word)), path: resolve(folder, String(word)) }));
  return files.filter(({ path }) => isFile(path));
}
