import { keyedSettings } from '../artifacts/store/keys.ts';
import type { LineageNode } from '../artifacts/store/lineage.ts';
import { SHORT_ID } from '../artifacts/store/stored-artifacts.ts';
import { showValue } from '../schemas/variant-name.ts';
import { counted, duration } from './text.ts';

const MOST_LISTED = 5;
/** Deeper steps are not indented further, or a long chain would print a square of spaces. */
const MOST_INDENT = 120;

export function lineageTree(nodes: LineageNode[]): string {
  const lines: string[] = [];
  const shown = new Set<number>();
  const stack = [{ index: 0, branch: '', indent: '' }];
  for (let top = stack.pop(); top; top = stack.pop()) {
    const { index, branch, indent } = top;
    const node = nodes[index];
    lines.push(`${branch}${node.step} (${node.uses}) ${short(node.artifact)}${shown.has(index) ? ', as above' : ''}`);
    if (shown.has(index)) continue;
    shown.add(index);
    lines.push(...details(node).map((detail) => `${indent}${node.next.length > 0 ? '│' : ' '} ${detail}`));
    for (const [place, next] of node.next.toReversed().entries()) {
      const [fork, rail] = place === 0 ? ['└─ ', '   '] : ['├─ ', '│  '];
      stack.push({ index: next, branch: indent + fork, indent: (indent + rail).slice(-MOST_INDENT) });
    }
  }
  return lines.join('\n');
}

/** Arrows follow the data, whichever way the lineage was traced. */
export function lineageMermaid(nodes: LineageNode[], down: boolean): string {
  const lines = nodes.flatMap(({ step, uses, artifact, files, next }, index) => [
    `n${index}["${escaped(step)}<br>${uses}<br>${short(artifact)}"]`,
    ...(files.length > 0
      ? [
          `f${index}[/"${listed(files.map(({ path }) => path))
            .map(escaped)
            .join('<br>')}"/] --> n${index}`,
        ]
      : []),
    ...next.map((other) => (down ? `n${index} --> n${other}` : `n${other} --> n${index}`)),
  ]);
  return ['flowchart LR', ...lines.map((line) => `  ${line}`)].join('\n');
}

function details(node: LineageNode): string[] {
  const settings = Object.entries(keyedSettings(node)).map(([name, value]) => `${name}=${showValue(value)}`);
  const tensorFlow = node.tensorFlow ? `, TensorFlow ${node.tensorFlow}` : '';
  const others = node.usedBy.filter((run) => run !== node.madeBy);
  return [
    ...(settings.length > 0 ? [`settings: ${settings.join(' ')}`] : []),
    ...listed(node.files.map(({ path, sha256 }) => `file: ${path} sha256:${short(sha256)}`)),
    `made by run ${node.madeBy} at ${node.endedAt} in ${duration(node.seconds)}, on ${node.host} (${node.device}, ${counted(node.threads, 'thread')})`,
    `code ${short(node.code)}, LatentFlow ${node.versions.latentflow}, Node ${node.versions.node}${tensorFlow}`,
    ...(others.length > 0 ? [`also used by: ${listed(others).join(', ')}`] : []),
  ];
}

function listed(items: string[]): string[] {
  return items.length > MOST_LISTED
    ? [...items.slice(0, MOST_LISTED), `… and ${items.length - MOST_LISTED} more`]
    : items;
}

function short(id: string): string {
  return id.slice(0, SHORT_ID);
}

/** Mermaid reads `#NUMBER;` as that character, so names can hold neither markup nor the end of a label. */
function escaped(text: string): string {
  return text.replace(/[^\p{L}\p{N} ._/-]/gu, (character) => `#${character.codePointAt(0)};`);
}
