import type { Run, Variant } from '../schemas/run.ts';

/** The variant that stands for a sweep: the first seed of the best row, or the first variant if none was ranked. */
export function featuredVariant({ plan, ranking }: Run): Variant | undefined {
  return plan.variants.find(({ name }) => name === ranking?.[0]?.members[0]) ?? plan.variants[0];
}

/**
 * The steps whose results are shown, as ascending indices into the plan: all of a run's, or one variant's of a sweep.
 * That is the featured variant, unless it lacks the step `including`.
 */
export function featuredSteps(run: Run, including?: number): number[] {
  const has = (variant?: Variant): boolean =>
    including === undefined || Object.values(variant?.steps ?? {}).includes(including);
  const variant = [featuredVariant(run), ...run.plan.variants].find(has);
  return variant ? Object.values(variant.steps).sort((a, b) => a - b) : [...run.plan.steps.keys()];
}
