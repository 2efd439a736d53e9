import { setTimeout as sleep } from 'node:timers/promises';
import { refreshStates, type StoredRun } from '../artifacts/store/runs.ts';
import type { Store } from '../artifacts/store/store.ts';
import { isDone, type StepState, stepLabel } from '../schemas/run.ts';
import { progressText, tally } from './run-text.ts';
import { duration, onSay, plain, say } from './text.ts';

const POLL_MS = 200;
/** Watching may take about this share of the time, which matters for plans of thousands of steps. */
const MOST_LOAD = 1 / 30;
const PLAIN_PROGRESS_MS = 5000;
const MOST_LIVE_LINES = 8;
const MOST_CACHED_LINES = 40;

/** Tells of a run's steps as they change. A terminal also gets lines that update in place. */
export class LiveProgress {
  private readonly run: StoredRun;
  private readonly told: string[] = [];
  private readonly toldProgressAt: number[] = [];
  private liveLines = 0;
  private over = false;

  constructor(
    private readonly store: Store,
    run: StoredRun,
  ) {
    this.run = { ...run, states: [...run.states] };
    onSay(() => this.clear());
    if (run.states.length <= MOST_CACHED_LINES) this.tell(run.states.keys());
    else {
      say(tally(run.states));
      for (const [index, { status }] of run.states.entries()) if (status === 'cached') this.told[index] = status;
    }
  }

  async follow(): Promise<void> {
    for (let pauseMs = POLL_MS; ; ) {
      await sleep(pauseMs);
      const started = performance.now();
      const changed = await refreshStates(this.store, this.run).catch(() => []);
      if (this.over) return;
      this.tell(changed);
      if (process.stderr.isTTY) this.draw();
      pauseMs = Math.min(5000, Math.max(POLL_MS, (performance.now() - started) / MOST_LOAD));
    }
  }

  end(states?: StepState[]): void {
    this.over = true;
    this.clear();
    if (!states) return;
    this.run.states = states;
    this.tell(states.keys());
  }

  private tell(indexes: Iterable<number>): void {
    for (const index of indexes) {
      const state = this.run.states[index];
      const label = stepLabel(this.run.plan, index);
      const news = describe(state);
      if (news && news !== this.told[index]) {
        say(`${label}: ${news}`);
        this.told[index] = news;
      }
      if (!state.progress || process.stderr.isTTY || Date.now() - (this.toldProgressAt[index] ?? 0) < PLAIN_PROGRESS_MS)
        continue;
      say(`${label}: ${progressText(state.progress)}`);
      this.toldProgressAt[index] = Date.now();
    }
  }

  private draw(): void {
    const { plan, states } = this.run;
    const running = states.flatMap(({ status, progress }, index) =>
      status === 'running' ? [`  ${stepLabel(plan, index)} … ${progress ? progressText(progress) : ''}`] : [],
    );
    const closing = states.every(isDone) ? '; drawing the report' : '';
    const lines = [...running.slice(0, MOST_LIVE_LINES), `  ${tally(states)}${closing}`];
    this.clear();
    for (const line of lines)
      process.stderr.write(
        `${plain(line)
          .replaceAll('\n', ' ')
          .slice(0, (process.stderr.columns || 80) - 1)}\n`,
      );
    this.liveLines = lines.length;
  }

  private clear(): void {
    if (this.liveLines === 0) return;
    // The terminal's echo of Ctrl-C has moved the cursor along its line.
    process.stderr.cursorTo(0);
    process.stderr.moveCursor(0, -this.liveLines);
    process.stderr.clearScreenDown();
    this.liveLines = 0;
  }
}

function describe({ status, reason, message, seconds, attempts }: StepState): string | undefined {
  if (status === 'running') return message ? `trying again after: ${message}` : `running (${reason})`;
  if (status === 'ran')
    return `ran in ${duration(seconds)}${attempts > 1 ? `, on attempt ${attempts}` : ''} (${reason})`;
  if (status === 'failed') return `failed: ${message}`;
  if (status === 'skipped') return `skipped (${reason})`;
  return status === 'cached' ? status : undefined;
}
