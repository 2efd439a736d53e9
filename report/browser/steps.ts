import type { StepsData } from '../sections/steps.ts';
import { dataIn, find } from './dom.ts';
import { drawGraph } from './graph.ts';
import { stepDetails } from './step-details.ts';

export function startSteps(section: HTMLElement): void {
  const data = dataIn<StepsData>(section);
  const panel = find(section, '.step-details');
  const show = (index: number): void => {
    panel.replaceChildren(...stepDetails(data, index, show));
    panel.hidden = false;
    panel.scrollIntoView({ block: 'nearest' });
  };
  find(section, '.graph').append(drawGraph(data.steps));
  section.addEventListener('click', ({ target }) => {
    const clicked = (target as Element).closest<HTMLElement>('[data-step]');
    if (clicked) show(Number(clicked.dataset.step));
  });
}
