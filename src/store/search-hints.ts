import { STOP_WORDS } from '../text/stop-words.js';
import { terms } from '../text/terms.js';
import { words } from '../text/words.js';
import { SPELLABLE, type Hit, type SearchIndex } from './search-index.js';
import { phrase } from './search-query.js';
import { wordingOf } from './search-text.js';

const FEEDBACK = { hits: 10, characters: 5000, candidates: 60, terms: 6 };

/** The query with each word that no record has replaced by the nearest that some have; null if nothing changes. */
export function respell(index: SearchIndex, query: string): string | null {
  const respelled = query.replace(/[\p{L}\p{N}]+\*?/gu, (word) => {
    const isUnknown = SPELLABLE.test(word) && !/^(?:AND|NOT)$/.test(word) && index.count(phrase(word)) === 0;
    const lower = word.toLowerCase();
    return (isUnknown && !STOP_WORDS.has(lower) && nearest(index, lower)) || word;
  });
  return respelled === query ? null : respelled;
}

function nearest(index: SearchIndex, word: string): string | undefined {
  let allowed = word.length > 5 ? 2 : 1;
  let best: string | undefined;
  for (const known of index.spellings(word.length - allowed, word.length + allowed)) {
    const slips = slipsBetween(word, known, allowed);
    if (slips > allowed) continue;
    best = known;
    allowed = slips - 1;
    if (allowed === 0) break;
  }
  return best;
}

/** Letters added, dropped, changed or swapped with a neighbour. It stops counting once past `limit`. */
function slipsBetween(a: string, b: string, limit: number): number {
  if (a === b) return 0;
  if (limit === 0) return 1;
  let same = 0;
  while (a[same] === b[same]) same++;
  const rest = (skipA: number, skipB: number): number =>
    1 + slipsBetween(a.slice(same + skipA), b.slice(same + skipB), limit - 1);
  const isSwap = a[same] === b[same + 1] && a[same + 1] === b[same];
  return Math.min(rest(1, 1), rest(1, 0), rest(0, 1), isSwap ? rest(2, 2) : Infinity);
}

/** Words to widen a query with: common among its best hits, and rare elsewhere. */
export function relatedTerms(index: SearchIndex, query: string, hits: Hit[]): string[] {
  const asked = new Set(terms(query));
  const candidates = new Map<string, { word: string; hits: number }>();
  for (const { fields } of hits.slice(0, FEEDBACK.hits)) {
    const { title, body } = wordingOf(fields);
    const spellings = words(`${title} ${body.slice(0, FEEDBACK.characters)}`).map(
      (word) => [terms(word)[0], word] as const,
    );
    for (const [term, word] of new Map(spellings)) {
      if (term === undefined || term.length < 2 || asked.has(term)) continue;
      candidates.set(term, { word, hits: (candidates.get(term)?.hits ?? 0) + 1 });
    }
  }
  const read = Math.min(hits.length, FEEDBACK.hits);
  const { size } = index;
  return [...candidates.values()]
    .filter((candidate) => candidate.hits > 1)
    .sort((a, b) => b.hits - a.hits)
    .slice(0, FEEDBACK.candidates)
    .map(({ word, hits: count }) => {
      const lift = count / read / (Math.max(1, index.count(phrase(word))) / size);
      return { word, lift, weight: count * Math.log(lift) };
    })
    .filter(({ lift }) => lift >= 2)
    .sort((a, b) => b.weight - a.weight)
    .slice(0, FEEDBACK.terms)
    .map(({ word }) => word);
}
