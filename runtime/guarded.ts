import { execa, type Options, type ResultPromise } from 'execa';
import { codeOf } from '../schemas/errors.ts';

// The shell leaves a watcher on its stdin and then becomes the program. Stdin closes when this process ends, even by
// SIGKILL, and the watcher then kills the whole group. Descriptor 3 is Node's channel, which the watcher must not hold.
const GUARD = 'exec 9<&0; (read _ <&9; kill -9 0) >/dev/null 2>&1 3>&- & exec "$@" </dev/null 9<&-';

export interface Guarded {
  process: ResultPromise;
  /** Says how the program ended, once all that it started has been killed too. */
  ended: Promise<string>;
  kill(): void;
}

/** Starts a program that cannot outlive this process, in a group of its own that Ctrl-C does not reach. */
export function startGuarded(
  command: string[],
  options: Pick<Options, 'env' | 'extendEnv' | 'ipc' | 'serialization'>,
): Guarded {
  const child = execa('/bin/sh', ['-c', GUARD, 'guard', ...command], {
    ...options,
    detached: true,
    buffer: false,
    reject: false,
  });
  let over = false;
  const kill = (): void => {
    try {
      if (child.pid && !over) process.kill(-child.pid, 'SIGKILL');
    } catch (error) {
      if (codeOf(error) !== 'ESRCH') throw error;
    }
  };
  child.once('exit', () => {
    kill();
    over = true;
  });
  const ended = child.then(({ signal, exitCode }) => (signal ? `signal ${signal}` : `exit code ${exitCode}`));
  return { process: child as ResultPromise, ended, kill };
}
