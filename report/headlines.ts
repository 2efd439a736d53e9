import type { Metrics, Run } from '../schemas/run.ts';
import { featuredSteps } from './featured.ts';
import { formatNumber } from './format.ts';

/** One result that a reader looks for first. */
export interface Headline {
  step: string;
  label: string;
  value: string;
  /** What to judge the value by. */
  beside: string[];
}

/** The headline results as lines for the terminal. */
export function headlines(run: Run): string[] {
  return headlineResults(run).map(
    ({ step, label, value, beside }) =>
      `${step}: ${label} ${value}${beside.length > 0 ? ` (${beside.join(', ')})` : ''}`,
  );
}

export function headlineResults(run: Run): Headline[] {
  return featuredSteps(run).flatMap((index) => {
    const { name, uses } = run.plan.steps[index];
    const rule = RULES[uses];
    const { metrics } = run.states[index];
    const [value] = rule ? fill([rule.value], metrics) : [];
    return value ? [{ step: name, label: rule.label, value, beside: fill(rule.beside, metrics) }] : [];
  });
}

/** By step type. `{name}` stands for a metric, and a phrase is left out when the step lacks one of its metrics. */
const RULES: Record<string, { label: string; value: string; beside: string[] }> = {
  evaluate: {
    label: 'test error',
    value: '{error}',
    beside: [
      '95 % interval {errorLow} to {errorHigh}',
      'linear baseline {baselineError}',
      'mean field {meanError}',
      'latent space alone {floorError}',
      'validation {validationError}',
    ],
  },
  compare: {
    label: 'error against the truth',
    value: '{error}',
    beside: ['usable from {usableFromHz} to {usableToHz} Hz'],
  },
  spod: {
    label: 'dominant frequency',
    value: '{peakHz} Hz',
    beside: ['Strouhal number {peakStrouhal}', 'resolution {resolutionHz} Hz'],
  },
  pod: { label: 'share of the energy', value: '{energyKept}', beside: ['in {modes} modes'] },
};

function fill(phrases: string[], metrics: Metrics): string[] {
  const slot = /\{(\w+)\}/g;
  return phrases
    .filter((phrase) => [...phrase.matchAll(slot)].every(([, name]) => typeof metrics[name] === 'number'))
    .map((phrase) => phrase.replace(slot, (_, name: string) => formatNumber(Number(metrics[name]))));
}
