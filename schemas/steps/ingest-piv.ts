import { z } from 'zod';
import { defineStep } from '../step.ts';

export const ingestPiv = defineStep({
  summary: 'Reads velocity snapshots from the files of PIV software, or from arrays.',
  inputs: {},
  output: 'flow',
  fileSettings: ['files'],
  settings: z.strictObject({
    files: z.union([z.string(), z.array(z.string()).min(1)]).describe('A path, a folder, a glob or a list of them.'),
    rateHz: z.number().positive().optional().describe('Snapshots per second.'),
    startS: z.number().optional().describe("The time of the first snapshot on the pressure record's clock."),
  }),
});
