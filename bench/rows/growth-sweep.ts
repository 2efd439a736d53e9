import { commandSteps } from '../commands.ts';
import { newProject, runSpec } from '../pipeline.ts';
import { growth, type Row } from '../row.ts';

const VARIANTS = { few: 100, many: 1000 };
const LINEAR = { time: 10, memory: 10 };

export default (async ({ folder }) => {
  const sweepOf = async (variants: number) => {
    const project = newProject(folder);
    const grid = { 'step1.params': Array.from({ length: variants }, (_, value) => value) };
    const sweep = () => runSpec(project, { steps: commandSteps(2, 'in a chain'), sweep: { grid } });
    return { cold: await sweep(), cached: await sweep() };
  };
  const [few, many] = [await sweepOf(VARIANTS.few), await sweepOf(VARIANTS.many)];
  return (['cold', 'cached'] as const).map((state) =>
    growth(`A sweep of 1,000 \`command\` variants, ${state}`, few[state], many[state], LINEAR),
  );
}) satisfies Row;
