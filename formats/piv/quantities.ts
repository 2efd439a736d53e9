import { InputError } from '../../schemas/errors.ts';
import type { Frames } from '../../schemas/flow.ts';
import type { Label } from '../labels.ts';
import { selectColumn } from '../tables/table.ts';
import type { Placement, Strided } from './placement.ts';
import type { ReadOptions } from './snapshot.ts';

type Variables = ReadOptions['variables'];
type Pair = [number, number];

/** Ways to name a pair, with `#` for the letter that differs. The first that is there wins: beside Vx and Vy, V is the speed. */
const POSITIONS = [
  '#',
  '#position',
  'position#',
  '#pos',
  'pos#',
  '#coordinate',
  'coordinate#',
  '#coord',
  '#grid',
  'grid#',
];
const BY_AXIS = ['v#', 'u#', 'velocity#', '#velocity', 'vel#', '#vel', 'displacement#', '#displacement', 'velocityv#'];
const BY_LETTER = [
  'velocity#',
  '#velocity',
  'displacement#',
  '#filtered',
  '#filt',
  '#',
  '#original',
  '#component',
  '#vel',
];
const AVERAGED = /^(average|avg|mean)|(mean|avg)$/;

const FLAGS = {
  positive: { names: /^(isvalid|valid|validity|chc)$/, passes: (flag: number) => flag > 0 },
  zero: {
    names: /^(status|flags?|mask|masked|isnan|invalid|invalidmask|gridmask)$/,
    passes: (flag: number) => flag === 0,
  },
  // PIVlab: 0 is masked, 1 valid, 2 rejected and filled in, 3 valid by the second correlation peak.
  vectorType: {
    names: /^(vectortype|typevector(original|filt|filtered)?)$/,
    passes: (flag: number) => flag !== 0 && flag !== 2,
  },
};

export interface Flag {
  index: number;
  rule: keyof typeof FLAGS;
}

export function findPositions(labels: readonly Label[], variables: Variables): Pair | undefined {
  return findPair(labels, variables, ['x', 'y'], spell(POSITIONS, 'x', 'y'));
}

export function findVelocities(labels: readonly Label[], variables: Variables): Pair | undefined {
  return findPair(labels, variables, ['u', 'v'], [...spell(BY_AXIS, 'x', 'y'), ...spell(BY_LETTER, 'u', 'v')]);
}

/** The columns that say which vectors are valid: those that the settings name, or else those with a vendor's name. */
export function findFlags(labels: readonly Label[], variables: Variables): Flag[] {
  const named = (['valid', 'invalid'] as const).flatMap((key): Flag[] => {
    const choice = variables?.[key];
    if (choice === undefined) return [];
    return [{ index: selectColumn(labels, `variables.${key}`, choice), rule: key === 'valid' ? 'positive' : 'zero' }];
  });
  if (named.length > 0) return named;
  const rules = Object.keys(FLAGS) as Flag['rule'][];
  return labels.flatMap(({ name }, index) =>
    rules.filter((rule) => FLAGS[rule].names.test(name)).map((rule) => ({ index, rule })),
  );
}

export function applyFlag(
  { u, v }: Frames,
  { nodes }: Placement,
  { values, offset, stride }: Strided,
  { rule }: Flag,
): void {
  const { passes } = FLAGS[rule];
  for (let point = 0; point < nodes.length; point++) {
    if (!passes(values[offset + point * stride])) u[nodes[point]] = v[nodes[point]] = Number.NaN;
  }
}

export function unitOf(labels: readonly Label[], pair: Pair): string | undefined {
  const [first, second] = pair.map((index) => labels[index]);
  if (!first.unit || !second.unit || first.unit === second.unit) return first.unit ?? second.unit;
  throw new InputError(`"${first.text}" and "${second.text}" are in different units. Export both in the same one.`);
}

function findPair(
  labels: readonly Label[],
  variables: Variables,
  keys: ['x', 'y'] | ['u', 'v'],
  spellings: string[][],
): Pair | undefined {
  const given = keys.map((key) => {
    const choice = variables?.[key];
    return choice === undefined ? undefined : selectColumn(labels, `variables.${key}`, choice);
  });
  for (const plain of [(name: string) => name, (name: string) => name.replace(AVERAGED, '')]) {
    for (const names of spellings) {
      const [first, second] = names.map((name, side) => given[side] ?? bestNamed(labels, (own) => plain(own) === name));
      if (first !== undefined && second !== undefined) return [first, second];
    }
  }
  return undefined;
}

/** DynamicStudio writes each quantity up to three times: as an index, in pixels and in metric units. */
function bestNamed(labels: readonly Label[], matches: (name: string) => boolean): number | undefined {
  const rank = (index: number): number => [undefined, 'px'].indexOf(labels[index].unit) >>> 0;
  return [...labels.keys()].filter((index) => matches(labels[index].name)).sort((a, b) => rank(b) - rank(a))[0];
}

function spell(patterns: string[], ...letters: string[]): string[][] {
  return patterns.map((pattern) => letters.map((letter) => pattern.replace('#', letter)));
}
