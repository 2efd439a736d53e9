import { readFileSync } from 'node:fs';
import { packageFile } from './package-files.ts';

export interface BuildInfo {
  /** By step type, and `findings` for the report's figures. */
  code: Record<string, string>;
  /** Equal between two installations when all their steps and their workflow are. */
  fingerprint: string;
  versions: Record<string, string>;
}

let info: BuildInfo | undefined;

export function buildInfo(): BuildInfo {
  info ??= JSON.parse(readFileSync(packageFile('dist', 'build-info.json'), 'utf8')) as BuildInfo;
  return info;
}
