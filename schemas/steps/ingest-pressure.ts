import { z } from 'zod';
import { defineStep } from '../step.ts';

export const ingestPressure = defineStep({
  summary: 'Reads a record of wall pressure, or of other point sensors.',
  inputs: {},
  output: 'pressure',
  fileSettings: ['file', 'taps'],
  settings: z.strictObject({
    file: z.string().describe('The record: a row per sample and a column per tap.'),
    rateHz: z.number().positive().optional().describe('Samples per second.'),
    startS: z.number().optional().describe('The time of the first sample.'),
    unit: z.enum(['cp', 'none']).describe('What the values are in.'),
    speedMs: z.number().positive().optional().describe('The free-stream speed.'),
    referenceLengthM: z.number().positive().optional().describe("Defaults to the taps' extent in y."),
    taps: z.string().optional().describe('A table with a row per tap: x, y, nx, ny and length.'),
  }),
});
