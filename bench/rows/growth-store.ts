import { commandSteps } from '../commands.ts';
import { quickest } from '../measure.ts';
import { newProject, pipeline, runSpec } from '../pipeline.ts';
import { growth, type Row } from '../row.ts';

const RUNS = { few: 10, many: 100 };

export default (async ({ folder }) => {
  const project = newProject(folder);
  const run = () => runSpec(project, { steps: commandSteps(20, 'in a chain') });
  // Each timed run adds one to the store, so the last few of each count are the ones that are timed.
  const after = async (moreRuns: number) => {
    for (let made = 3; made < moreRuns; made++) await run();
    return { run: await quickest(3, run), list: await quickest(3, () => pipeline(project, ['runs', '--json'])) };
  };
  const [few, many] = [await after(RUNS.few), await after(RUNS.many - RUNS.few)];
  return [
    growth(`A cached run with ${RUNS.many} runs in the store`, few.run, many.run, { time: 1.5, memory: 1.5 }),
    growth(`\`pipeline runs\` with ${RUNS.many} runs in the store`, few.list, many.list, { time: 10, memory: 10 }),
  ];
}) satisfies Row;
