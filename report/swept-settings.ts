import type { Run } from '../schemas/run.ts';

/**
 * By address, what each row of the ranking has for a setting that the sweep varies.
 * A variant that leaves it alone has the value of the spec, or else the step's default.
 */
export function sweptSettings({ plan, ranking = [] }: Run): Map<string, unknown[]> {
  const stepsOf = new Map(plan.variants.map(({ name, steps }) => [name, steps]));
  const addresses = new Set(ranking.flatMap(({ settings }) => Object.keys(settings)));
  const valuesOf = (address: string): unknown[] => {
    const [name, setting, port] = address.split('.');
    return ranking.map(({ settings, members }) => {
      const step = plan.steps[stepsOf.get(members[0])?.[name] ?? -1];
      const planned: Record<string, unknown> = { uses: step?.uses, inputs: plan.steps[step?.inputs[port]]?.name };
      const inherited = port === undefined ? (step?.settings[setting] ?? planned[setting]) : planned[setting];
      return settings[address] ?? inherited ?? 'default';
    });
  };
  return new Map([...addresses].map((address) => [address, valuesOf(address)]));
}
