import { element, find } from './dom.ts';
import { startPlayer } from './player.ts';
import { makeSortable } from './sort.ts';
import { startSteps } from './steps.ts';

for (const section of document.querySelectorAll('main > section')) {
  find(document, 'nav').append(element('a', { href: `#${section.id}` }, find(section, 'h2').textContent));
}
for (const table of document.querySelectorAll<HTMLTableElement>('table.sortable')) makeSortable(table);
startSteps(find(document, '#steps'));
for (const player of document.querySelectorAll<HTMLElement>('.player')) void startPlayer(player);
