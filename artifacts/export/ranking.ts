import type { RankedVariant } from '../../schemas/run.ts';
import { type Contents, columnsOf } from './contents.ts';

export function rankingContents(ranking: readonly RankedVariant[]): Contents {
  const rows = ranking.map(({ variant, mean, spread, members, settings }, place) => {
    const cells = Object.entries(settings).map(([address, value]) => [
      address,
      typeof value === 'number' || typeof value === 'string' ? value : JSON.stringify(value),
    ]);
    return { rank: place + 1, variant, mean, spread, seeds: members.length, ...Object.fromEntries(cells) };
  });
  return { variables: columnsOf('rank', rows), tables: { ranking: { axes: ['rank'] } } };
}
