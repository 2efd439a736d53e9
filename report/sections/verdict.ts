import type { Run, StepState } from '../../schemas/run.ts';
import { featuredVariant } from '../featured.ts';
import { type Headline, headlineResults } from '../headlines.ts';
import { html, type Markup } from '../html.ts';

const MOST_NOTICES = 30;

export function verdictSection(run: Run): Markup | undefined {
  const results = headlineResults(run);
  const failures = notices(run, 'failure', ({ status, message }) => (status === 'failed' ? [message ?? 'failed'] : []));
  const warnings = notices(run, 'warning', (state) => state.warnings);
  if (results.length + failures.length + warnings.length === 0) return undefined;
  const variant = results.length > 0 && featuredVariant(run);
  return html`<section id="verdict"><h2>Verdict</h2>
${failures}
${variant && html`<p>For the ${run.ranking?.length ? 'best' : 'first'} variant, <b>${variant.name}</b>.</p>`}
<div class="cards">${results.map(card)}</div>
${warnings}
${results.some(({ label }) => label.includes('error')) && ERROR_NOTE}
</section>`;
}

const ERROR_NOTE = html`<p class="note">An error is the squared misfit over the variance of the true flow, from pressure
alone: 0 is perfect, and the mean field scores 1.</p>`;

function card({ step, label, value, beside }: Headline): Markup {
  return html`<div class="card"><p class="note">${step}</p><p class="label">${label}</p>
<p class="value">${value}</p><ul>${beside.map((phrase) => html`<li>${phrase}</li>`)}</ul></div>`;
}

/** A sweep repeats one message in many variants, so equal ones are shown once. */
function notices({ plan, states }: Run, kind: string, messagesOf: (state: StepState) => string[]): Markup[] {
  const distinct = new Map<string, Markup>();
  for (const [index, state] of states.entries()) {
    const { name } = plan.steps[index];
    for (const message of messagesOf(state)) {
      distinct.set(`${name}\n${message}`, html`<p class="notice ${kind}"><b>${name} (${kind})</b> ${message}</p>`);
    }
  }
  const shown = [...distinct.values()].slice(0, MOST_NOTICES);
  const rest = distinct.size - shown.length;
  return rest > 0 ? [...shown, html`<p class="notice ${kind}">${rest} more are listed with their steps.</p>`] : shown;
}
