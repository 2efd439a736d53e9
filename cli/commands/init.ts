import type { Command } from 'commander';
import { addCommand, type JsonOption } from '../action.ts';
import { print, printJson } from '../text.ts';

export function addInit(program: Command): void {
  addCommand(
    program,
    'init [folder]',
    "write a spec for the data in a lab's folder, or copy the sample, into the working folder",
    'pipeline init',
    'pipeline init ~/tunnel/run-12',
  ).action(async (folder: string | undefined, { json }: JsonOption) => {
    const { startProject } = await import('../../engine/init/start-project.ts');
    const project = await startProject(folder);
    if (json) return printJson(project);
    const section = (title: string, lines: string[]): string[] =>
      lines.length > 0 ? [title, ...lines.map((line) => `  ${line}`), ''] : [];
    print(
      ...section('Found', project.found),
      ...section('Not used', project.unused),
      ...section('Wrote', project.written),
      ...section(`No file tells these. Answer them where ${project.spec} says TO DO:`, project.questions),
      `Next: pipeline run ${project.spec}`,
    );
  });
}
