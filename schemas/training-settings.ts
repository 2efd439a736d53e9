import * as z from 'zod';

/** Settings that both training stages have. */
export const preset = z
  .enum(['paper', 'released'])
  .optional()
  .describe("The paper's text, or its authors' code. Any other setting overrides it. Without one, the tuned defaults.");

export const seed = z
  .int32()
  .min(0)
  .default(0)
  .describe('Fixes the starting weights, the order of the frames and the noise.');
