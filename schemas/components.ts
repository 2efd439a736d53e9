import { z } from 'zod';

const component = z.enum(['u', 'v']);

/** The setting that POD and SPOD share. `u` and `[u]`, and `[v, u]` and `[u, v]`, are the same to the cache. */
export const components = z
  .union([component, z.array(component).min(1)], { error: 'expected [u, v], [u] or [v]' })
  .transform((given) => component.options.filter((name) => given.includes(name)))
  .default(['u', 'v'])
  .describe('The velocity components whose energy is ranked.');
