import type { Schedule, ScheduledStep } from '../schemas/schedule.ts';

/** Knows which steps can start. A step after a failed one never can. */
export class Frontier {
  pending = 0;
  private readonly queues: { ready: ScheduledStep[]; pending: number }[];
  private readonly followers = new Map<number, ScheduledStep[]>();
  private readonly awaited = new Map<number, number>();
  private readonly done = new Set<number>();
  private readonly started = new Set<number>();

  constructor(private readonly schedule: Schedule) {
    this.queues = schedule.queues.map(() => ({ ready: [], pending: 0 }));
    for (const step of schedule.steps) {
      const [index, , queue, , after] = step;
      this.followers.set(index, []);
      this.awaited.set(index, after.length);
      for (const earlier of after) this.followers.get(earlier)?.push(step);
      if (after.length === 0) this.queues[queue].ready.push(step);
    }
  }

  hasRoom(): boolean {
    return this.queues.some(({ ready, pending }) => ready.length > 0 && pending < this.schedule.width);
  }

  take(): ScheduledStep[] {
    return this.queues.flatMap((queue) => {
      const taken = queue.ready.splice(0, this.schedule.width - queue.pending);
      queue.pending += taken.length;
      this.pending += taken.length;
      for (const [index] of taken) this.started.add(index);
      return taken;
    });
  }

  end([index, , queue]: ScheduledStep, succeeded: boolean): void {
    this.queues[queue].pending--;
    this.pending--;
    if (!succeeded) return;
    this.done.add(index);
    for (const follower of this.followers.get(index) ?? []) {
      const awaited = (this.awaited.get(follower[0]) ?? 0) - 1;
      this.awaited.set(follower[0], awaited);
      if (awaited === 0) this.queues[follower[2]].ready.push(follower);
    }
  }

  /** The steps not yet started. Those after a failed step still name it, and so go on waiting. */
  remaining(): ScheduledStep[] {
    return this.schedule.steps
      .filter(([index]) => !this.started.has(index))
      .map(([index, label, queue, attempts, after]) => [
        index,
        label,
        queue,
        attempts,
        after.filter((earlier) => !this.done.has(earlier)),
      ]);
  }
}
