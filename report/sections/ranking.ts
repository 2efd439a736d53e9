import type { Run } from '../../schemas/run.ts';
import { showValue } from '../../schemas/variant-name.ts';
import { formatNumber } from '../format.ts';
import { html, type Markup } from '../html.ts';
import { reproduceCommand } from '../reproduce.ts';

export function rankingSection({ plan, ranking }: Run): Markup | undefined {
  if (!ranking?.length) return undefined;
  const addresses = [...new Set(ranking.flatMap(({ settings }) => Object.keys(settings)))];
  const commandOf = new Map(plan.variants.map((variant) => [variant.name, reproduceCommand(plan, variant)]));
  const rows = ranking.map(({ variant, settings, mean, spread, members }, place) => {
    const commands = members.map((member) => commandOf.get(member));
    return html`<tr>${numberCell(place + 1, place + 1)}<td>${variant}</td>${numberCell(mean, formatNumber(mean))}
${numberCell(spread, members.length > 1 ? `± ${formatNumber(spread)}` : '–')}${numberCell(members.length, members.length)}
${addresses.map((address) => html`<td>${address in settings ? showValue(settings[address]) : '–'}</td>`)}
<td><details><summary>Command</summary><pre>${commands.join('\n')}</pre></details></td></tr>`;
  });
  const headings = ['Rank', 'Variant', plan.rank, 'Spread', 'Seeds', ...addresses];
  return html`<section id="ranking"><h2>Ranking</h2>
<p class="note">The mean of ${plan.rank} and its standard deviation over seeds. Click a heading to sort.</p>
<div class="scroll"><table class="sortable">
<thead><tr>${headings.map((heading) => html`<th><button>${heading}</button></th>`)}<th>Reproduce</th></tr></thead>
<tbody>${rows}</tbody></table></div></section>`;
}

function numberCell(value: number, shown: string | number): Markup {
  return html`<td class="number" data-value="${value}">${shown}</td>`;
}
