import { describeStep } from '../schemas/describe-step.ts';
import { stepTypes } from '../schemas/steps/index.ts';

/** The text of docs/steps.md. */
export function referencePage(): string {
  const sections = Object.keys(stepTypes).map((uses) => {
    const { summary, signature, settings } = describeStep(uses);
    const rows = settings.map(({ name, takes, fallback, description }) => {
      const cells = [`\`${name}\``, takes + (fallback && `; ${fallback}`), description];
      return `| ${cells.map((cell) => cell.replaceAll('|', '\\|')).join(' | ')} |`;
    });
    const table = rows.length > 0 ? ['', '| Setting | Takes | Meaning |', '| --- | --- | --- |', ...rows] : [];
    return [`## ${uses}`, '', `${summary} Inputs and output: ${signature}.`, ...table].join('\n');
  });
  const head =
    '# Steps and their settings\n\n`pipeline steps USES` prints the same. `npm run docs` writes this page from the schemas.';
  return `${[head, ...sections].join('\n\n')}\n`;
}
