import { readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { newProject, runSpec } from '../pipeline.ts';
import { type Row, significant } from '../row.ts';
import { PIV_HZ, writeDavisFiles } from '../synthetic.ts';

/** A cached run costs the same whatever the files hold, so they stay small at every size. */
const SIZE = { width: 96, height: 80 };
/** Node reads its own code and the store's records, which come to far less than this share of the sources. */
const MOST_SHARE_READ = 0.05;
/** The kernel adds what a finished process read to the count of the shell that waited for it. */
const COUNTING_READS = ['sh', '-c', '"$@" && cat /proc/$$/io > io.txt', 'sh'];

export default (async (bench) => {
  const files = writeDavisFiles({ ...bench, size: SIZE }, 1200);
  const project = newProject(bench.folder);
  const steps = { piv: { uses: 'ingest-piv', with: { files: '../B*.csv', rateHz: PIV_HZ } } };
  await runSpec(project, { steps });
  const ours = await runSpec(project, { steps }, COUNTING_READS);
  const read = Number(readFileSync(join(project, 'io.txt'), 'utf8').match(/rchar: (\d+)/)?.[1]);
  const sources = files.reduce((sum, file) => sum + statSync(file).size, 0);
  const unread = {
    target: `its ${significant(sources / 1e6)} MB of sources stay unread`,
    found: `${significant(read / 1e6)} MB read in all`,
    met: read < MOST_SHARE_READ * sources,
  };
  return [{ work: 'A cached re-run over 1,200 source files', ours, checks: [unread] }];
}) satisfies Row;
