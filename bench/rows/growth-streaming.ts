import { newProject, pipeline, runSpec } from '../pipeline.ts';
import { growth, type Row, type Timing } from '../row.ts';
import { PIV_HZ, writeFlow } from '../synthetic.ts';

/** At the paper's grid, 12,000 frames would take 13.5 GB in each format. */
const SIZE = { width: 96, height: 80 };
const FORMATS = ['npz', 'h5', 'mat'];
/** When the garbage collector runs moves the peak by about this much. */
const SAME_MEMORY = 1.25;

export default (async (bench) => {
  const jobs = async (frames: number): Promise<Timing[]> => {
    const project = newProject(bench.folder);
    const files = await writeFlow({ ...bench, size: SIZE }, frames, PIV_HZ);
    const timings: Timing[] = [await runSpec(project, { steps: { piv: { uses: 'ingest-piv', with: { files } } } })];
    for (const format of FORMATS) timings.push(await pipeline(project, ['export', 'piv', `piv.${format}`]));
    return timings;
  };
  const [small, large] = [await jobs(1200), await jobs(12_000)];
  return ['Ingest', ...FORMATS.map((format) => `Export to .${format}`)].map((work, job) =>
    growth(`${work} of 12,000 frames, 96 × 80`, small[job], large[job], { time: 10, memory: SAME_MEMORY }),
  );
}) satisfies Row;
