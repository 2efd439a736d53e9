import { dot, lineY, ruleY } from '@observablehq/plot';
import { extent, range } from 'd3';
import type { Artifact } from '../../artifacts/artifact.ts';
import { readLiftHistories, readMatchedFields, readMatches } from '../../artifacts/kinds/matches.ts';
import type { Match } from '../../schemas/artifacts/matches.ts';
import { formatNumber } from '../format.ts';
import { DASHES, drawChart } from '../plot/chart.ts';
import { MUTED, SERIES } from '../plot/colours.ts';
import { above, type Drawing } from '../plot/drawing.ts';
import { drawFields } from '../plot/fields.ts';
import { latticeOf } from '../plot/lattice.ts';
import type { Result } from '../results.ts';
import { COMPONENT_MAPS, COMPONENTS, type Figure, timeLabel, timeText } from './figure.ts';
import { outline } from './outline.ts';

const MATCH_MARKS = [
  { at: 'cycle', label: 'Round the cycle', colour: SERIES[2] },
  { at: 'maximum', label: 'At the maximum', colour: SERIES[1] },
  { at: 'minimum', label: 'At the minimum', colour: SERIES[0] },
];

export async function matchFigures({ artifact }: Result<'matches'>): Promise<Figure[]> {
  const matches = await readMatches(artifact);
  const signal = artifact.meta.signal === 'lift' ? 'Cl' : 'pressure mode 1';
  return [...[0, 1].map((row) => pair(artifact, matches[row], row, signal)), history(artifact, matches, signal)];
}

function pair(artifact: Artifact<'matches'>, match: Match, row: number, signal: string): Figure {
  const { grid, timed } = artifact.meta;
  return {
    name: match.at,
    title: `The matched pair at ${match.at} ${signal}`,
    caption: `PIV at ${timeText(match.measuredT, timed.measured)} and the inferred flow at ${timeText(match.inferredT, timed.inferred)}. They are different instants, so only the periodic motion can agree.`,
    async draw(mostPixels) {
      const { inferred, measured } = await readMatchedFields(artifact, row);
      const rows = COMPONENTS.map((component) => [
        {
          label: `${component} (${grid.velocityUnit})`,
          map: COMPONENT_MAPS[component],
          panels: [
            { title: `PIV, ${signal} = ${formatNumber(match.measuredCl)}`, values: measured[component] },
            { title: `From pressure, ${signal} = ${formatNumber(match.inferredCl)}`, values: inferred[component] },
          ],
        },
      ]);
      return drawFields(latticeOf(grid, mostPixels), rows);
    },
  };
}

function history(artifact: Artifact<'matches'>, matches: Match[], signal: string): Figure {
  return {
    name: 'lift',
    title: `History of ${signal} with the matched frames`,
    caption: 'Above, the fast record that the flow was inferred from. Below, the instants of the PIV snapshots.',
    async draw() {
      const lift = await readLiftHistories(artifact);
      const [low = 0, high = 0] = extent([...lift.inferredCl, ...lift.measuredCl]);
      const panel = (record: 'inferred' | 'measured'): Drawing => {
        const [x, y] = [`${record}T`, `${record}Cl`] as const;
        const series = { x: (frame: number) => lift[x][frame], y: (frame: number) => lift[y][frame] };
        const frames = outline(range(lift[x].length), series.y);
        const fast = record === 'inferred';
        return drawChart(
          {
            width: 860,
            height: 200,
            x: { label: `${fast ? 'Fast record' : 'PIV record'}: ${timeLabel(artifact.meta.timed[record])}`, inset: 6 },
            y: { label: signal, domain: [low, high], inset: 10 },
            marks: [
              fast
                ? lineY(frames, { ...series, stroke: MUTED, strokeWidth: 0.8 })
                : dot(frames, { ...series, fill: MUTED, r: 1.6 }),
              MATCH_MARKS.map(({ at, colour }) => {
                const marked = matches.filter((match) => match.at === at);
                const extreme = at !== 'cycle';
                return [
                  ruleY(extreme ? marked : [], { y, stroke: colour, strokeDasharray: DASHES }),
                  dot(marked, { x, y, fill: colour, stroke: 'white', strokeWidth: 1, r: extreme ? 5.5 : 4 }),
                ];
              }),
            ],
          },
          fast ? MATCH_MARKS.map((mark) => ({ ...mark, shape: 'dot' })) : [],
        );
      };
      return above(panel('inferred'), panel('measured'));
    },
  };
}
