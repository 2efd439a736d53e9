export interface Need {
  threads: number;
  bytes: number;
}

/** Admits steps in order of arrival while they fit. A step too large to fit runs alone. */
export class Capacity {
  private readonly used = { steps: 0, threads: 0, bytes: 0 };
  private readonly waiting: { need: Need; admit(): void }[] = [];

  constructor(private readonly most: Need & { steps: number }) {}

  async use<Value>(need: Need, signal: AbortSignal, work: () => Promise<Value>): Promise<Value> {
    signal.throwIfAborted();
    await new Promise<void>((resolve, reject) => {
      const leave = (): void => {
        this.waiting.splice(this.waiting.indexOf(entry), 1);
        reject(signal.reason);
      };
      const admit = (): void => {
        signal.removeEventListener('abort', leave);
        resolve();
      };
      const entry = { need, admit };
      signal.addEventListener('abort', leave);
      this.waiting.push(entry);
      this.admitWaiting();
    }).finally(() => this.admitWaiting());
    try {
      return await work();
    } finally {
      this.count(need, -1);
      this.admitWaiting();
    }
  }

  private admitWaiting(): void {
    while (this.waiting.length > 0 && this.fits(this.waiting[0].need)) {
      const [{ need, admit }] = this.waiting.splice(0, 1);
      this.count(need, 1);
      admit();
    }
  }

  private fits({ threads, bytes }: Need): boolean {
    const { used, most } = this;
    return (
      used.steps === 0 ||
      (used.steps < most.steps && used.threads + threads <= most.threads && used.bytes + bytes <= most.bytes)
    );
  }

  private count({ threads, bytes }: Need, sign: 1 | -1): void {
    this.used.steps += sign;
    this.used.threads += sign * threads;
    this.used.bytes += sign * bytes;
  }
}
