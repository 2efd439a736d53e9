import { Graph, layout } from '@dagrejs/dagre';
import { curveBasis, group, line, sum } from 'd3';
import { countStatuses, formatSeconds } from '../format.ts';
import type { StepRecord } from '../sections/steps.ts';
import { element, svgElement } from './dom.ts';

const NODE = { width: 148, height: 76 };
const MOST_NODES = 250;
const MOST_TELLING_FIRST = ['failed', 'running', 'skipped', 'pending', 'ran', 'cached'];

/** One box per step name, so that a sweep of any size keeps the shape of its pipeline. */
export function drawGraph(steps: StepRecord[]): HTMLElement {
  const groups = group(steps, ({ name }) => name);
  if (groups.size > MOST_NODES) return element('p', {}, `${groups.size} steps are too many to draw. See the table.`);
  const graph = new Graph().setGraph({ rankdir: 'LR', nodesep: 14, edgesep: 10, ranksep: 30, marginx: 4, marginy: 4 });
  // The layout keeps nodes in plain objects, where a name such as "constructor" would be taken.
  const idOf = (name: string): string => `step ${name}`;
  for (const name of groups.keys()) graph.setNode(idOf(name), { ...NODE });
  for (const { name, inputs } of steps) {
    for (const input of Object.values(inputs)) graph.setEdge(idOf(steps[input].name), idOf(name), {});
  }
  layout(graph);

  const { width, height } = graph.graph();
  const edges = svgElement('svg', { width, height });
  const curve = line<{ x: number; y: number }>(
    ({ x }) => x,
    ({ y }) => y,
  ).curve(curveBasis);
  for (const edge of graph.edges()) {
    const { points } = graph.edge(edge);
    const end = points.at(-1);
    edges.append(
      svgElement('path', { d: curve(points) ?? '' }),
      svgElement('circle', { cx: end.x, cy: end.y, r: 3.5 }),
    );
  }
  const boxes = [...groups].map(([name, members]) => box(members, steps, graph.node(idOf(name))));
  return element('div', {}, edges, ...boxes);
}

function box(members: StepRecord[], steps: StepRecord[], centre: { x: number; y: number }): HTMLElement {
  const [shown] = MOST_TELLING_FIRST.flatMap((wanted) => members.find(({ status }) => status === wanted) ?? []);
  const status = members.length > 1 ? countStatuses(members) : shown.status;
  const reason = shown.message ?? shown.reason ?? '';
  const button = element(
    'button',
    { className: `node ${shown.status}`, title: `${shown.name}\n${reason}` },
    element('b', {}, shown.name),
    element('span', {}, shown.uses),
    element('span', {}, `${status} · ${formatSeconds(sum(members, ({ seconds }) => seconds))}`),
    element('i', {}, reason),
  );
  button.dataset.step = String(steps.indexOf(shown));
  const place = { left: centre.x - NODE.width / 2, top: centre.y - NODE.height / 2, ...NODE };
  for (const [property, pixels] of Object.entries(place)) button.style.setProperty(property, `${pixels}px`);
  return button;
}
