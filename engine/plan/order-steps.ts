import { stepTypes } from '../../schemas/steps/index.ts';
import { suggest } from '../../schemas/suggest.ts';
import type { Problems } from '../spec/problems.ts';
import type { CheckedStep } from './check-step.ts';

type Steps = ReadonlyMap<string, CheckedStep>;

/** Checks what each input names, and puts every step after its inputs while keeping the written order where it can. */
export function orderSteps(steps: Steps, problems: Problems): CheckedStep[] {
  for (const step of steps.values()) checkLinks(step, steps, problems);
  problems.throwIfAny();
  const placed = new Set<CheckedStep>();
  for (const first of steps.values()) {
    // A stack of our own, since a chain may be longer than the call stack is deep.
    const path = [{ step: first, next: 0 }];
    const onPath = new Set([first]);
    while (path.length > 0) {
      const top = path[path.length - 1];
      const link = top.step.inputs[top.next++];
      const input = link && steps.get(link.from);
      if (!input) {
        placed.add(top.step);
        path.pop();
      } else if (placed.has(input)) continue;
      else if (onPath.has(input)) {
        const cycle = [...path.slice(path.findIndex(({ step }) => step === input)).map(({ step }) => step), input];
        const names = cycle.map(({ planned }) => planned.name).join(' → ');
        problems.add(
          link.source.where(),
          `these steps form a cycle, each waiting for the next: ${names}. Remove one of the inputs.`,
        );
        problems.throwIfAny();
      } else {
        path.push({ step: input, next: 0 });
        onPath.add(input);
      }
    }
  }
  return [...placed];
}

function checkLinks({ planned, inputs }: CheckedStep, steps: Steps, problems: Problems): void {
  for (const { port, from, source } of inputs) {
    const wanted = stepTypes[planned.uses].inputs[port];
    const given = steps.get(from)?.planned.output;
    const fitting = (): string[] =>
      [...steps]
        .filter(([name, step]) => name !== planned.name && (!wanted || step.planned.output === wanted))
        .map(([name]) => name);
    const address = `${planned.name}.inputs.${port}`;
    if (!given)
      problems.add(source.where(), `${address} names "${from}", which is no step. ${suggest(from, fitting())}`);
    else if (wanted && given !== wanted) {
      const help =
        fitting().length > 0
          ? `Use ${fitting().slice(0, 5).join(' or ')}.`
          : `Add a step that gives one; \`pipeline steps\` lists them.`;
      problems.add(source.where(), `${address} needs a ${wanted}, but ${from} gives a ${given}. ${help}`);
    }
  }
}
