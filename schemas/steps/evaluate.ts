import * as z from 'zod';
import { defineStep } from '../step.ts';

export const evaluate = defineStep({
  summary: 'Scores estimates from pressure alone on held-out snapshots, beside the mean field and a linear baseline.',
  inputs: { estimator: 'estimator', data: 'dataset' },
  output: 'scores',
  metrics: [
    'error',
    'errorLow',
    'errorHigh',
    'validationError',
    'meanError',
    'baselineError',
    'floorError',
    'varianceKept',
    'coverage',
  ],
  tensorFlow: true,
  threads: (_settings, _cores, share) => Math.min(share, 4),
  settings: z.strictObject({}),
});
