import { InputError } from './errors.ts';

const TIMES_ADVICE = 'or give the time of each snapshot in `times`';

/**
 * Snapshots are paired with pressure by their place in the list, so a missing, doubled or stray file would shift every
 * later pair. `isListed` says that the user chose the files one by one, so that none is a stray.
 */
export function checkNumbering(names: string[], isListed: boolean): void {
  const series = groupByPattern(names, (name) => ['', name]);
  const [longest = [], other] = series;
  if (other && longest.length > 1 && !isListed) {
    throw new InputError(
      `${other[0]} is not named like ${longest[0]} and the others, so it may be no snapshot of their series. ` +
        `Make \`files\` a glob that matches one series, ${TIMES_ADVICE}.`,
    );
  }
  for (const members of series) if (members.length > 1) checkSeries(members);
}

/** Things of one place whose names differ only in their numbers, the largest group first. */
export function groupByPattern<Item>(items: Item[], describe: (item: Item) => [place: string, name: string]): Item[][] {
  const groups = new Map<string, Item[]>();
  for (const item of items) {
    const [place, name] = describe(item);
    const key = `${place}/${name.toLowerCase().replace(/\d+/g, '#')}`;
    if (!groups.has(key)) groups.set(key, []);
    groups.get(key)?.push(item);
  }
  return [...groups.values()].sort((a, b) => b.length - a.length);
}

/** A name may hold several numbers, as in Run000001.T000.D000.P000.H001.L.vec. One of them must count evenly. */
function checkSeries(names: string[]): void {
  const numbers = names.map((name) => (name.match(/\d+/g) ?? []).map(Number));
  const faults = numbers[0].map((_, place) => {
    const steps = numbers.slice(1).map((own, file) => own[place] - numbers[file][place]);
    // Every nth file is an even series too, but two files do not show that it was meant.
    const usual =
      steps.length === 1 ? Math.sign(steps[0]) : steps.toSorted((a, b) => Math.abs(a) - Math.abs(b)).find(Boolean);
    const uneven = [...steps.keys()].filter((file) => !usual || steps[file] !== usual);
    return {
      count: uneven.length - (usual ? 0.5 : 0),
      file: uneven[0],
      step: steps[uneven[0]] * Math.sign(usual ?? 0),
    };
  });
  const [fault] = faults.sort((a, b) => a.count - b.count);
  if (fault?.file === undefined) return;
  const [before, after] = names.slice(fault.file, fault.file + 2);
  if (fault.step > 0) {
    throw new InputError(
      `The numbering has a gap between ${before} and ${after}, which would shift every later snapshot against its ` +
        `pressure. Restore the missing files, ${TIMES_ADVICE}.`,
    );
  }
  const cause =
    fault.step === 0 ? `${before} and ${after} have the same number` : `The numbering starts again at ${after}`;
  throw new InputError(`${cause}, so the files are not one series. Make \`files\` match one series, ${TIMES_ADVICE}.`);
}

/** As `u.npy`, `v.npy`, `x.npy` and `y.npy`. A series of snapshots is numbered instead. */
export function isFilePerArray(names: string[]): boolean {
  return names.length > 1 && names.every((name) => /(^|\/)[^/\d]+\.npy$/i.test(name));
}
