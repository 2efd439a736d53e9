import * as z from 'zod';

const EXPECTED = 'expected [u, v], [u] or [v]';

/** The setting that POD and SPOD share. */
export const components = z
  .array(z.enum(['u', 'v']), { error: EXPECTED })
  .min(1, EXPECTED)
  .refine((given) => new Set(given).size === given.length, EXPECTED)
  .default(['u', 'v'])
  .describe('The velocity components whose energy is ranked.');
