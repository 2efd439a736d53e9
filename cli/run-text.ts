import type { StoredRun } from '../artifacts/store/runs.ts';
import { SHORT_ID } from '../artifacts/store/stored-artifacts.ts';
import { headlines } from '../report/headlines.ts';
import { isDone, type Progress, type Run, type StepState, type StepStatus, stepLabel } from '../schemas/run.ts';
import { counted, duration, rounded, table } from './text.ts';

const MOST_NOTES = 20;

/** What a user wants to know when a run ends: results, warnings, failures and what to do next. */
export function outcomeText(run: StoredRun, report: string | undefined): string {
  const { id, status, plan, states } = run;
  const notes = (of: (state: StepState) => string[], kind: string): string[] => {
    const all = states.flatMap((state, index) => of(state).map((note) => `${kind} ${stepLabel(plan, index)}: ${note}`));
    return all.length > MOST_NOTES
      ? [...all.slice(0, MOST_NOTES), `… and ${all.length - MOST_NOTES} more in the report.`]
      : all;
  };
  const results = run.ranking ? rankingText(run) : headlines(run).join('\n');
  const next =
    status === 'running'
      ? [`Follow it with: pipeline status ${id} --follow`]
      : status === 'succeeded'
        ? []
        : [`Go on with: pipeline resume ${id}`];
  const closing = [
    `Run ${id} ${status === 'running' ? 'is running' : status}: ${tally(states)}.`,
    ...next,
    run.reportProblem,
    report && `Report: ${report}`,
  ];
  const failures = notes(({ status, message }) => (status === 'failed' ? [message ?? ''] : []), 'Failed in');
  const paragraphs = [[results], notes(({ warnings }) => warnings, 'Warning from'), failures, closing];
  return paragraphs
    .map((lines) => lines.filter(Boolean).join('\n'))
    .filter(Boolean)
    .join('\n\n');
}

export function stepsText({ plan, states }: Pick<Run, 'plan' | 'states'>): string {
  const rows = states.map((state, index) => [
    stepLabel(plan, index),
    state.status,
    state.status === 'ran' ? duration(state.seconds) : '',
    isDone(state) ? (state.artifact?.slice(0, SHORT_ID) ?? '') : '',
    state.progress ? progressText(state.progress) : (state.reason ?? ''),
  ]);
  return table([['STEP', 'STATUS', 'TIME', 'ARTIFACT', 'WHY'], ...rows]);
}

export function progressText({ done, total, unit, loss, secondsLeft }: Progress): string {
  const parts = [`${unit} ${Math.floor(done)}/${total}`];
  if (typeof loss === 'number') parts.push(`loss ${rounded(loss)}`);
  if (typeof secondsLeft === 'number') parts.push(`${duration(secondsLeft)} left`);
  return parts.join(', ');
}

export function tally(states: StepState[]): string {
  const counts = new Map<StepStatus, number>();
  for (const { status } of states) counts.set(status, (counts.get(status) ?? 0) + 1);
  return [...counts].map(([status, count]) => `${count} ${status}`).join(', ');
}

function rankingText({ plan, states, ranking = [] }: Run): string {
  if (!plan.rank) return 'Nothing is ranked. Add `rank: STEP.METRIC` under `sweep:` to compare the variants.';
  if (ranking.length === 0) {
    const metrics = new Set(
      states.flatMap((state, index) =>
        plan.rank?.startsWith(`${plan.steps[index].name}.`) ? Object.keys(state.metrics) : [],
      ),
    );
    return `No variant has ${plan.rank} to rank by.${metrics.size > 0 ? ` That step has: ${[...metrics].join(', ')}.` : ''}`;
  }
  const rows = ranking.map(({ variant, mean, spread, members }, place) => [
    String(place + 1),
    variant,
    members.length > 1
      ? `${rounded(mean)} ± ${rounded(Number(spread.toPrecision(2)))} (${counted(members.length, 'seed')})`
      : rounded(mean),
  ]);
  return table([['RANK', 'VARIANT', plan.rank], ...rows]);
}
