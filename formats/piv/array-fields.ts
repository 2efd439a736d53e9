import { InputError } from '../../schemas/errors.ts';
import { type Container, describeArrays, type StoredArray, sizeOf } from '../arrays/array.ts';
import { isTimeLabel, knownUnit, type Label, parseLabel } from '../labels.ts';
import { selectColumn } from '../tables/table.ts';
import { type Flag, findFlags, findPositions, findVelocities, unitOf } from './quantities.ts';
import type { ReadOptions, Units } from './snapshot.ts';

const NUMBERED = /^(frame|snapshot|step|t)?[-_ ]?\d+$/i;

export type Member = Label & StoredArray;

/** The arrays of one snapshot, or of a stack of them. Where one array holds both components, it is `u` and `v`. */
export interface Field {
  u: Member;
  v: Member;
  positions?: [Member, Member];
  t?: Member;
  flags: (Flag & { array: Member })[];
  units: Units;
}

/** One field for the usual file, and one for each cell, struct or group where it holds its snapshots one by one. */
export function findFields({ arrays }: Pick<Container, 'arrays'>, { variables: given }: ReadOptions): Field[] {
  const variables =
    given && Object.fromEntries(Object.entries(given).map(([key, name]) => [key, leafOf(String(name))]));
  const folder = String(given?.u ?? '')
    .replace(/^\//, '')
    .split('/')
    .slice(0, -1)
    .join('/');
  const groups = groupMembers(arrays);
  const hasVelocities = (members: Member[]): boolean =>
    variables?.u
      ? members.some(({ text }) => text.toLowerCase() === variables.u.toLowerCase())
      : !!findVelocities(members, {});
  const chosen = [...groups].filter(([key, members]) => key.startsWith(folder) && hasVelocities(members));
  if (chosen.length === 0) return [stackedField(arrays, [...groups.values()].flat())];
  if (new Set(chosen.map(([key]) => key.replace(/\d+/g, ''))).size > 1) {
    const places = [...new Set(chosen.map(([key]) => key.replace(/\/?\d+$/, '') || '/'))];
    throw new InputError(`it has velocities in ${places.join(' and ')}. Choose with \`variables: { u: GROUP/u }\`.`);
  }
  const shared = [...groups.values()].filter((members) => !hasVelocities(members)).flat();
  const distinct = [...new Map(shared.toReversed().map((member) => [member.text, member])).values()];
  const { compare } = new Intl.Collator('en', { numeric: true });
  return chosen
    .sort(([a], [b]) => compare(a, b))
    .map(([, own]) =>
      fieldOf([...own, ...distinct.filter(({ text }) => !own.some((member) => member.text === text))], variables),
    );
}

function fieldOf(
  members: Member[],
  variables: ReadOptions['variables'],
  velocities = findVelocities(members, variables),
): Field {
  if (!velocities) throw new InputError('`variables` names u but no v that goes with it. Name both.');
  const positions = findPositions(members, variables);
  return {
    u: members[velocities[0]],
    v: members[velocities[1]],
    positions: positions && [members[positions[0]], members[positions[1]]],
    t: variables?.t ? members[selectColumn(members, 'variables.t', variables.t)] : members.find(isTimeLabel),
    flags: findFlags(members, variables).map((flag) => ({ ...flag, array: members[flag.index] })),
    units: { length: positions && unitOf(members, positions), velocity: unitOf(members, velocities) },
  };
}

/** A file with no u and v may have both in its one large array. */
function stackedField(arrays: Container['arrays'], members: Member[]): Field {
  const stacks = [...members.keys()].filter(
    (index) => members[index].shape.length >= 3 && sizeOf(members[index].shape) > 0,
  );
  if (stacks.length === 1) return fieldOf(members, {}, [stacks[0], stacks[0]]);
  throw new InputError(
    `it holds ${describeArrays(arrays)}, so it is no planar vector field with u and v. If it is one, name its arrays, ` +
      'such as `variables: { x: X, y: Y, u: U1, v: U2 }`.',
  );
}

/** `u/3`, `frame_3/u` and `piv/3/u` are each the member `u` of a third group. */
function groupMembers(arrays: Container['arrays']): Map<string, Member[]> {
  const groups = new Map<string, Member[]>();
  for (const [path, array] of arrays) {
    const segments = path.split('/');
    const [leaf] = segments.splice(
      segments.findLastIndex((segment) => !NUMBERED.test(segment)),
      1,
    );
    const label = parseLabel(leaf);
    const key = segments.join('/');
    if (!groups.has(key)) groups.set(key, []);
    groups
      .get(key)
      ?.push({ ...array, ...label, unit: array.unit ? (knownUnit(array.unit) ?? array.unit) : label.unit });
  }
  return groups;
}

function leafOf(path: string): string {
  return path.slice(path.lastIndexOf('/') + 1);
}
