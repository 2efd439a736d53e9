import type { Schedule, ScheduledStep } from '../schemas/schedule.ts';

interface Node {
  step: ScheduledStep;
  followers: Node[];
  /** How many of the steps that it comes after are not done. */
  awaited: number;
  state: 'free' | 'taken' | 'done' | 'failed';
  /** It proved slow or needs another attempt, so it gets an activity to itself. */
  alone: boolean;
}

/** Knows which steps can start. A step after a failed one never can. */
export class Frontier {
  pending = 0;
  private readonly queues: { ready: Node[]; pending: number }[];
  private readonly nodes = new Map<number, Node>();

  constructor(private readonly schedule: Schedule) {
    this.queues = schedule.queues.map(() => ({ ready: [], pending: 0 }));
    for (const step of schedule.steps) {
      const [index, , , , after] = step;
      const node: Node = { step, followers: [], awaited: after.length, state: 'free', alone: false };
      this.nodes.set(index, node);
      for (const earlier of after) this.nodes.get(earlier)?.followers.push(node);
      this.offer(node, 'push');
    }
  }

  hasRoom(): boolean {
    return this.queues.some(({ ready, pending }) => ready.length > 0 && pending < this.schedule.width);
  }

  /** Stretches of steps, each for one activity to run in order. */
  take(): ScheduledStep[][] {
    const stretches: ScheduledStep[][] = [];
    for (const queue of this.queues) {
      while (queue.ready.length > 0 && queue.pending < this.schedule.width) {
        const share = Math.ceil(queue.ready.length / (this.schedule.width - queue.pending));
        stretches.push(this.takeStretch(queue.ready, share).map(({ step }) => step));
        queue.pending++;
        this.pending++;
      }
    }
    return stretches;
  }

  /** `succeeded` covers the steps of the stretch that ended. The rest come up again. */
  end(stretch: ScheduledStep[], succeeded: boolean[]): void {
    this.queues[stretch[0][2]].pending--;
    this.pending--;
    const nodes = stretch.map(([index]) => this.nodes.get(index) as Node);
    for (const [place, done] of succeeded.entries()) {
      nodes[place].state = done ? 'done' : 'failed';
      for (const follower of done ? nodes[place].followers : []) {
        follower.awaited--;
        this.offer(follower, 'push');
      }
    }
    const rest = nodes.slice(succeeded.length);
    if (rest.length > 0) rest[0].alone = true;
    for (const node of rest.reverse()) {
      node.state = 'free';
      this.offer(node, 'unshift');
    }
  }

  /** The steps that have not ended. Those after a failed step still name it, and so go on waiting. */
  remaining(): ScheduledStep[] {
    const isAwaited = (earlier: number): boolean => this.nodes.get(earlier)?.state !== 'done';
    return [...this.nodes.values()]
      .filter(({ state }) => state === 'free')
      .map(({ step: [index, label, queue, attempts, after] }) => [
        index,
        label,
        queue,
        attempts,
        after.filter(isAwaited),
      ]);
  }

  private offer(node: Node, end: 'push' | 'unshift'): void {
    if (node.state === 'free' && node.awaited === 0) this.queues[node.step[2]].ready[end](node);
  }

  /** Up to `share` ready steps, and then steps that wait only for one before them in the stretch. */
  private takeStretch(ready: Node[], share: number): Node[] {
    const most = ready[0].alone ? 1 : this.schedule.stretch;
    const stretch = ready.splice(0, 1);
    while (stretch.length < Math.min(share, most) && !ready[0].alone) stretch.push(...ready.splice(0, 1));
    for (const { followers } of stretch) {
      const next = stretch.length < most && followers.find(({ awaited }) => awaited === 1);
      if (next) stretch.push(next);
    }
    for (const node of stretch) node.state = 'taken';
    return stretch;
  }
}
