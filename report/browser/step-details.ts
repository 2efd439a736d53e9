import { showValue } from '../../schemas/variant-name.ts';
import { formatNumber, formatSeconds } from '../format.ts';
import type { StepsData } from '../sections/steps.ts';
import { element } from './dom.ts';

type Rows = [string, Node | string][];

const SHORT_HASH = 12;

export function stepDetails(data: StepsData, index: number, show: (index: number) => void): HTMLElement[] {
  const step = data.steps[index];
  const facts: [string, string | undefined][] = [
    ['status', step.status],
    ['reason', step.reason],
    ['message', step.message],
    ...step.warnings.map((warning): [string, string] => ['warning', warning]),
    ['time', formatSeconds(step.seconds)],
    ['attempts', String(step.attempts)],
    ['artifact', step.artifact?.slice(0, SHORT_HASH)],
    ['code', step.code.slice(0, SHORT_HASH)],
  ];
  const metrics = Object.entries(step.metrics).map(([name, value]): [string, string] => [
    name,
    typeof value === 'number' ? formatNumber(value) : String(value),
  ]);
  return [
    element('h3', {}, `${step.name} (${step.uses}) `, variantChooser(data, index, show)),
    block('Result', [...facts.filter((fact): fact is [string, string] => Boolean(fact[1])), ...metrics]),
    block(
      'Settings',
      Object.entries(step.settings).map(([name, value]) => [name, showValue(value)]),
    ),
    block('Made from', lineage(data, index)),
  ];
}

function variantChooser({ steps }: StepsData, index: number, show: (index: number) => void): Node | string {
  const options = steps.flatMap(({ name, variants }, other) => {
    if (name !== steps[index].name) return [];
    const more = variants.length > 1 ? ` and ${variants.length - 1} more` : '';
    return new Option(`${variants[0]}${more}`, String(other), false, other === index);
  });
  if (options.length < 2) return '';
  const select = element('select', { ariaLabel: 'Variant', onchange: () => show(Number(select.value)) }, ...options);
  return select;
}

/** Every step upstream, nearest first, and then the source files that all of them read. */
function lineage({ steps, fileLists }: StepsData, index: number): Rows {
  const reached = new Set([index]);
  const links: Rows = [];
  const sources: Rows = [];
  for (const current of reached) {
    const { name, inputs, files } = steps[current];
    for (const [port, input] of Object.entries(inputs)) {
      reached.add(input);
      const link = element('button', {}, steps[input].name);
      link.dataset.step = String(input);
      links.push([
        `${name}.${port}`,
        element('span', {}, link, ` ${steps[input].artifact?.slice(0, SHORT_HASH) ?? ''}`),
      ]);
    }
    for (const [setting, list] of Object.entries(files)) sources.push([`${name}.${setting}`, hashes(fileLists[list])]);
  }
  return [...links, ...sources];
}

function hashes(files: StepsData['fileLists'][number]): HTMLElement {
  const summary = element('summary', {}, files.length === 1 ? files[0].name : `${files.length} files`);
  const lines = files.map(({ name, sha256, bytes }) => `${name}, ${bytes} bytes, SHA-256 ${sha256}`);
  return element('details', {}, summary, element('pre', {}, lines.join('\n')));
}

function block(title: string, rows: Rows): HTMLElement {
  const items = rows.flatMap(([name, value]) => [element('dt', {}, name), element('dd', {}, value)]);
  return element('div', {}, element('h4', {}, title), rows.length > 0 ? element('dl', {}, ...items) : 'None');
}
