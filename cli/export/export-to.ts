import { existsSync, realpathSync, statSync } from 'node:fs';
import { basename, dirname, extname, join, resolve } from 'node:path';
import type { ExportOptions } from '../../artifacts/export/options.ts';
import { readManifest } from '../../artifacts/store/stored-artifacts.ts';
import type { Site } from '../../engine/site.ts';
import { filesIn, replaceFiles } from '../../formats/out/replace-files.ts';
import { UsageError } from '../../schemas/errors.ts';
import type { Plan } from '../../schemas/run.ts';
import { EXIT } from '../action.ts';
import { size } from '../text.ts';
import { exportData, exportRanking } from './data.ts';
import { exportCrate, exportPicture, isPicture } from './pictures.ts';
import { findSubject, type Subject } from './subject.ts';

const REMINDER_MS = 10_000;

/** Writes what `ref` names to a file or into a folder, and lists what it wrote. */
export async function exportTo(
  site: Site,
  ref: string,
  file: string,
  options: ExportOptions,
): Promise<{ path: string; bytes: number }[]> {
  const subject = await findSubject(site, ref);
  const isFolder = file.endsWith('/') || !extname(file) || (existsSync(file) && statSync(file).isDirectory());
  const [folder, name] = isFolder ? [file, ''] : [dirname(file), basename(file)];
  refuseSources(subject.run?.plan, [file]);
  const written = await replaceFiles(resolve(folder), async (draft) => {
    await supervise(site, draft, write(site, subject, join(draft, name), options));
    refuseSources(
      subject.run?.plan,
      (await filesIn(draft)).map((each) => join(folder, each.name)),
    );
  });
  return written.map(({ name, bytes }) => ({ path: join(folder, name), bytes }));
}

async function write(site: Site, subject: Subject, path: string, options: ExportOptions): Promise<void> {
  // A command step's own picture is copied like any of its files.
  const isOwn = subject.type === 'artifact' && (await readManifest(site.store, subject.id))?.kind === 'files';
  if (isPicture(path) && !isOwn) return exportPicture(site, subject, path, options);
  if (subject.type === 'run' && extname(path).toLowerCase() === '.zip')
    return exportCrate(site, subject.run, path, options);
  if (subject.type === 'run') return exportRanking(site, subject.run, path, options);
  return exportData(site, subject.id, path, options);
}

/** `export piv piv.npz` is easily typed, and would replace the measurement itself. */
function refuseSources(plan: Plan | undefined, paths: string[]): void {
  const existing = paths.filter(existsSync);
  if (!plan || existing.length === 0) return;
  const sources = [...plan.specs, ...plan.fileLists.flat()].map(({ path }) => path).filter(existsSync);
  const real = new Set(sources.map((path) => realpathSync(path)));
  const clash = existing.find((path) => real.has(realpathSync(path)));
  if (clash) throw new UsageError(`${clash} is one of the files that this run read. Export to another name.`);
}

/** Shows that a long export is at work, and turns a signal into a failure, after which the draft is removed. */
async function supervise(site: Site, draft: string, work: Promise<void>): Promise<void> {
  const remind = async () =>
    site.say(`${size((await filesIn(draft)).reduce((sum, { bytes }) => sum + bytes, 0))} written`);
  // The draft may be moved away while it is being measured.
  const reminder = setInterval(() => remind().catch(() => {}), REMINDER_MS);
  const interrupted = new Promise<never>((_resolve, reject) => {
    for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) {
      process.once(signal, () => {
        process.exitCode = EXIT.interrupted;
        reject(new Error('Interrupted. Nothing was written.'));
        void site.close();
      });
    }
  });
  await Promise.race([work, interrupted]).finally(() => clearInterval(reminder));
}
