import type { Recipe } from '../../schemas/result.ts';
import { showValue } from '../../schemas/variant-name.ts';
import { canonicalJson } from '../hash.ts';
import { keyedSettings } from './keys.ts';

const MOST_FILES_NAMED = 3;

/** What differs between two recipes, in words. */
export function differences(before: Recipe, after: Recipe): string[] {
  if (before.uses !== after.uses) return [`uses: ${before.uses} → ${after.uses}`];
  const ports = Object.keys({ ...before.inputs, ...after.inputs });
  const fileSettings = Object.keys({ ...before.files, ...after.files });
  return [
    ...changedValues(keyedSettings(before), keyedSettings(after)).map(
      ({ name, from, to }) => `${name}: ${showValue(from)} → ${showValue(to)}`,
    ),
    ...fileSettings.flatMap((setting) => changedFiles(setting, before.files[setting], after.files[setting])),
    ...ports.filter((port) => before.inputs[port] !== after.inputs[port]).map((port) => `input ${port} changed`),
    ...(before.code === after.code ? [] : [`the code of ${after.uses} changed`]),
    ...(before.tensorFlow === after.tensorFlow ? [] : [`TensorFlow: ${before.tensorFlow} → ${after.tensorFlow}`]),
  ];
}

export interface Change {
  name: string;
  from: unknown;
  to: unknown;
}

export function changedValues(before: Record<string, unknown>, after: Record<string, unknown>): Change[] {
  return Object.keys({ ...before, ...after })
    .filter((name) => canonicalJson(before[name]) !== canonicalJson(after[name]))
    .map((name) => ({ name, from: before[name], to: after[name] }));
}

function changedFiles(
  setting: string,
  before: Recipe['files'][string] = [],
  after: Recipe['files'][string] = [],
): string[] {
  if (before.length !== after.length) return [`${setting}: ${before.length} → ${after.length} files`];
  const changed = after.flatMap(({ path, sha256 }, index) => {
    if (sha256 === before[index].sha256) return [];
    return [
      path === before[index].path
        ? `${path} changed`
        : `${setting}: ${before[index].path} → ${path}, with other content`,
    ];
  });
  const rest = changed.length - MOST_FILES_NAMED;
  return rest > 0 ? [...changed.slice(0, MOST_FILES_NAMED), `${rest} more files changed`] : changed;
}
