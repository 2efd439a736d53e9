import { greatest, least, range } from 'd3';

const BUCKETS = 600;

/** Thins a long series to the lowest and highest item of each stretch, which draws the same at a chart's width. */
export function outline<Item>(items: Item[], heightOf: (item: Item) => number): Item[] {
  if (items.length <= 2 * BUCKETS) return items;
  const length = Math.ceil(items.length / BUCKETS);
  return range(0, items.length, length).flatMap((start) => {
    const stretch = items.slice(start, start + length);
    const ends = [least(stretch, heightOf), greatest(stretch, heightOf)];
    return stretch.filter((item) => ends.includes(item));
  });
}
