import type { Score } from './score.ts';

const NOTABLE_SHARE = 0.01;
const LEAST_COVERAGE = 0.8;

/** What anyone who quotes a score should know, however it was made. */
export function scoreWarnings({ summary: { error, coverage }, unestimated }: Score): string[] {
  const warnings: string[] = [];
  if (error >= 1) {
    warnings.push(
      `The error is ${error.toPrecision(3)}: the estimate is no better than the mean field. ` +
        'Check that the pressure and the true fields come from one run, on one clock.',
    );
  }
  if (unestimated > NOTABLE_SHARE) {
    warnings.push(`${percent(unestimated)} of the valid true vectors have no estimate, and the error leaves them out.`);
  }
  if (coverage !== undefined && coverage < LEAST_COVERAGE) {
    warnings.push(
      `The 90 % band holds only ${percent(coverage)} of the true values, so it understates the uncertainty.`,
    );
  }
  return warnings;
}

function percent(share: number): string {
  return `${Math.round(100 * share)} %`;
}
