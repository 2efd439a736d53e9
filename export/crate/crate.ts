import { createReadStream, statSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import { type Artifact, MANIFEST } from '../../artifacts/artifact.ts';
import { hashText } from '../../artifacts/hash.ts';
import { buildFindings } from '../../report/findings.ts';
import { renderPage } from '../../report/page.ts';
import type { Open } from '../../report/step-results.ts';
import type { PlannedStep, Run } from '../../schemas/run.ts';
import { writeZip, type ZipEntry } from '../formats/zip.ts';
import type { Say } from '../options.ts';
import { drawRunFigures } from '../pictures/stills.ts';
import { type CrateContents, type CrateFile, crateMetadata, METADATA, resultFolder } from './metadata.ts';

type Packed = CrateFile & ZipEntry;

/** A zipped RO-Crate of a run: its specs, report, figures and results, and how each result came about. */
export async function writeCrate(path: string, contents: CrateContents, open: Open, say: Say): Promise<void> {
  const { run } = contents;
  const page = renderPage(run, await buildFindings(run, open));
  const files = [...specFiles(run), textFile('report.html', 'Report', page)];
  for await (const [name, { title, svg }] of drawRunFigures(run, open, {}, say)) {
    files.push(textFile(`figures/${name}.svg`, title, svg));
  }
  if (run.ranking?.length)
    files.push(textFile('ranking.json', `Ranking by ${run.plan.rank}`, JSON.stringify(run.ranking, null, 2)));
  const results = new Map(packedArtifacts(run).map((id) => [id, artifactFiles(open(id))]));
  const metadata = textFile(METADATA, '', JSON.stringify(crateMetadata(contents, files, results), null, 2));
  // Nearly all of it is floating-point numbers, which hardly shrink.
  await writeZip(path, [metadata, ...files, ...[...results.values()].flat()], { compress: false });
}

/** An ingested flow is a copy of the lab's own files, often gigabytes of them, so the crate has only their hashes. */
function packedArtifacts({ plan, states }: Run): string[] {
  const isIngested = ({ output, files }: PlannedStep): boolean => output === 'flow' && Object.keys(files).length > 0;
  return states.flatMap(({ artifact }, index) => (artifact && !isIngested(plan.steps[index]) ? artifact : []));
}

/** They keep their places relative to each other, so that `extends` still holds. */
function specFiles({ plan: { specs } }: Run): Packed[] {
  let root = dirname(specs[0].path);
  while (specs.some(({ path }) => relative(root, path).startsWith('../'))) root = dirname(root);
  return specs.map(({ path, text }) => textFile(`spec/${relative(root, path)}`, 'Pipeline spec', text));
}

function artifactFiles({ id, folder, files }: Artifact): Packed[] {
  const stored = (name: string, path: string, sha256: string): Packed => ({
    name: `${resultFolder(id)}${name}`,
    title: name,
    sha256,
    size: statSync(path).size,
    bytes: () => createReadStream(path),
  });
  return [
    stored(MANIFEST, join(dirname(folder), MANIFEST), id),
    ...Object.entries(files).map(([name, { sha256 }]) => stored(`data/${name}`, join(folder, name), sha256)),
  ];
}

function textFile(name: string, title: string, text: string): Packed {
  return { name, title, sha256: hashText(text), size: Buffer.byteLength(text), bytes: () => [Buffer.from(text)] };
}
