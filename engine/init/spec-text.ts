import { basename, resolve } from 'node:path';
import { stringify } from 'yaml';

/** A setting that no file tells. */
export interface Question {
  setting: string;
  text: string;
  /** Stands in the spec as a comment, unless the step has a stand-in for the setting. */
  example: unknown;
}

export interface DraftStep {
  name: string;
  uses: string;
  comment?: string;
  inputs?: Record<string, string>;
  settings?: Record<string, unknown>;
  questions?: Question[];
}

export function specText(folder: string, steps: DraftStep[]): string {
  const lines = [
    '# Written by `pipeline init`. Check each setting against your notes: `pipeline steps USES` explains them all.',
    `name: ${valueText(basename(resolve(folder)) || 'latentflow')}`,
    'steps:',
    ...steps.flatMap(stepLines).slice(1),
  ];
  return `${lines.join('\n')}\n`;
}

function stepLines({ name, uses, comment, inputs, settings = {}, questions = [] }: DraftStep): string[] {
  const asked = questions.flatMap(({ setting, text, example }) => [
    ...commentLines(`TO DO: ${text}`, 6),
    settings[setting] === undefined
      ? `      # ${setting}: ${valueText(example)}`
      : `      ${setting}: ${valueText(settings[setting])}`,
  ]);
  const known = Object.entries(settings)
    .filter(([setting, value]) => value !== undefined && !questions.some((question) => question.setting === setting))
    .map(([setting, value]) => `      ${setting}: ${valueText(value)}`);
  return [
    ...(comment ? ['', ...commentLines(comment, 2)] : []),
    `  ${name}:`,
    `    uses: ${uses}`,
    ...(inputs ? [`    inputs: ${valueText(inputs)}`] : []),
    ...(known.length > 0 ? ['    with:', ...known, ...asked] : []),
  ];
}

/** On one line, and quoted wherever YAML would read a name as anything but text. */
function valueText(value: unknown): string {
  return stringify(value, {
    collectionStyle: 'flow',
    lineWidth: 0,
    blockQuote: false,
    doubleQuotedAsJSON: true,
  }).trimEnd();
}

/** Wrapping also takes out any line break in a file's name, which would end the comment. */
function commentLines(text: string, indent: number): string[] {
  const lines = text.replace(/[\s\p{Cc}]+/gu, ' ').match(/\S.{0,100}(?= |$)|\S+/g) ?? [];
  return lines.map((line) => `${' '.repeat(indent)}# ${line}`);
}
