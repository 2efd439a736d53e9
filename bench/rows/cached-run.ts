import { commandSteps, dvcProject, LAYOUTS } from '../commands.ts';
import { quickest } from '../measure.ts';
import { newProject, runSpec } from '../pipeline.ts';
import { type Line, type Row, race } from '../row.ts';

const STEPS = 20;
/** The first go fills the cache, and is never the quickest. */
const GOES = 6;

export default (async ({ folder }) => {
  const lines: Line[] = [];
  for (const layout of LAYOUTS) {
    const project = newProject(folder);
    const ours = await quickest(GOES, () => runSpec(project, { steps: commandSteps(STEPS, layout) }));
    if (Object.values(ours.steps).some(({ status }) => status !== 'cached')) throw new Error('A step ran again.');
    const peer = await quickest(GOES, await dvcProject(folder, STEPS, layout));
    lines.push(race(`A fully cached run of ${STEPS} steps, ${layout}`, ours, { ...peer, name: '`dvc repro`' }, 2));
  }
  return lines;
}) satisfies Row;
