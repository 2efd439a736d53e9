import { type Run, stepLabel } from '../../schemas/run.ts';
import { featuredSteps, featuredVariant } from '../featured.ts';
import { type Headline, headlineResults } from '../headlines.ts';
import { html, type Markup } from '../html.ts';

const MOST_UNFOLDED = 8;
const ERROR_NOTE = html`<p class="note">An error is the squared misfit over the variance of the true flow, from pressure
alone: 0 is perfect, and the true flow's own mean scores 1.</p>`;

export function verdictSection(run: Run): Markup | undefined {
  const results = headlineResults(run);
  const featured = new Set(featuredSteps(run));
  const notice = (kind: string, index: number, message = ''): Markup =>
    html`<p class="notice ${kind}"><b>${stepLabel(run.plan, index)} (${kind})</b> ${withCode(message)}</p>`;
  const failures = run.states.flatMap(({ status, message }, index) =>
    status === 'failed' ? notice('failure', index, message) : [],
  );
  const [own, others] = [true, false].map((wanted) =>
    run.states.flatMap(({ warnings }, index) =>
      featured.has(index) === wanted ? warnings.map((message) => notice('warning', index, message)) : [],
    ),
  );
  if (results.length + failures.length + own.length + others.length === 0) return undefined;
  const variant = results.length > 0 && featuredVariant(run);
  return html`<section id="verdict"><h2>Verdict</h2>
${failures.slice(0, MOST_UNFOLDED)}${folded('More failures', failures.slice(MOST_UNFOLDED))}
${variant && html`<p>The results and figures of single steps are those of the ${run.ranking?.length ? 'best' : 'first'} variant, <b>${variant.name}</b>.</p>`}
<div class="cards">${results.map(card)}</div>
${results.some(({ label }) => label.includes('error')) && ERROR_NOTE}
${own.slice(0, MOST_UNFOLDED)}${folded('More warnings', own.slice(MOST_UNFOLDED))}
${folded('Warnings of other variants', others)}</section>`;
}

/** Messages put settings between backticks. */
function withCode(message: string): (Markup | string)[] {
  return message.split(/`([^`\n]+)`/).map((part, index) => (index % 2 ? html`<code>${part}</code>` : part));
}

function card({ step, label, value, beside }: Headline): Markup {
  return html`<div class="card"><p class="note">${step}</p><p class="label">${label}</p>
<p class="value">${value}</p><ul>${beside.map((phrase) => html`<li>${phrase}</li>`)}</ul></div>`;
}

function folded(summary: string, notices: Markup[]): Markup | false {
  return notices.length > 0 && html`<details><summary>${summary} (${notices.length})</summary>${notices}</details>`;
}
