#!/usr/bin/env node
import { CommanderError } from 'commander';
import { explainFailure, UsageError } from '../schemas/errors.ts';
import { EXIT } from './action.ts';
import { createProgram } from './program.ts';
import { printJson, say } from './text.ts';

// A reader such as `head` may leave early, and a closed terminal must not end a run that is saving its checkpoints.
for (const stream of [process.stdout, process.stderr]) stream.on('error', () => {});

try {
  if (process.platform !== 'linux' || process.arch !== 'x64') {
    throw new UsageError(
      `LatentFlow runs on Linux x64, and on Windows through WSL2. This is ${process.platform} ${process.arch}.`,
    );
  }
  await createProgram().parseAsync();
} catch (error) {
  const reported = error instanceof CommanderError;
  if (reported) process.exitCode = error.exitCode === 0 ? EXIT.done : EXIT.usage;
  else process.exitCode ??= error instanceof UsageError ? EXIT.usage : EXIT.failed;
  if (!reported) say(process.env.LATENTFLOW_DEBUG ? String((error as Error).stack) : explainFailure(error));
  if (process.exitCode && process.argv.includes('--json')) printJson({ error: explainFailure(error) });
}
// Temporal's native threads would keep the process alive.
process.stdout.write('', () => process.stderr.write('', () => process.exit()));
