import { closest, distance } from 'fastest-levenshtein';

const MOST_CHOICES_SHOWN = 30;

/** A sentence that helps after a name was not found: the likely typo, or else what there is. */
export function suggest(typed: string, choices: readonly string[]): string {
  if (choices.length === 0) return 'There are none to choose from.';
  const folded = choices.map((choice) => choice.toLowerCase());
  const nearest = closest(typed.toLowerCase(), folded);
  if (distance(typed.toLowerCase(), nearest) <= Math.max(2, typed.length / 3)) {
    return `Did you mean "${choices[folded.indexOf(nearest)]}"?`;
  }
  const more = choices.length > MOST_CHOICES_SHOWN ? ', …' : '';
  return `Choose from: ${choices.slice(0, MOST_CHOICES_SHOWN).join(', ')}${more}.`;
}
