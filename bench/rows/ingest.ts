import { rmSync } from 'node:fs';
import { quickest } from '../measure.ts';
import { peerScript } from '../peer.ts';
import { newProject, runSpec } from '../pipeline.ts';
import { type Row, race, steadyRate } from '../row.ts';
import { PIV_HZ, writeDavisFiles } from '../synthetic.ts';

/** About 400 files at the paper's size. A smaller grid needs more to stand out from the noise of starting. */
const LONG_VECTORS = 56e6;
const MOST_FILES = 3000;

export default (async (bench) => {
  const long = Math.min(MOST_FILES, Math.ceil(LONG_VECTORS / (bench.size.width * bench.size.height)));
  const short = Math.ceil(long / 5);
  const files = writeDavisFiles(bench, long);
  // The whole command is timed, since the sources are hashed before the step starts.
  const ingest = async (count: number) => {
    const project = newProject(bench.folder);
    const piv = { uses: 'ingest-piv', with: { files: files.slice(0, count), rateHz: PIV_HZ } };
    const run = await runSpec(project, { steps: { piv } });
    rmSync(project, { recursive: true });
    return run;
  };
  const ours = steadyRate(await quickest(2, () => ingest(short)), await quickest(2, () => ingest(long)), long - short);
  const peer = await peerScript('pyarrow_csv.py', files.slice(0, short));
  return [race('Ingest of DaVis CSV, hashed and stored, a file', ours, { ...peer, name: 'pyarrow, parsing alone' }, 2)];
}) satisfies Row;
