import { grouped } from '../detect/lists/spec.js';
import { words } from '../text/words.js';
import { withMove } from './move.js';
import { textsOf, type Opening, type Prober } from './prober.js';
import type { Named } from './search-form.js';

/** With this many matches, a database that is a fifth larger than the list would show it 99 times in 100. */
const LEAST_MATCHES = 25;
const MOST_PAGES = 6;

/**
 * Whether a list that ends at a round number is all that there is. A word that many of its rows have is searched for,
 * and read to its end. Had the list been cut, some of those matches would lie beyond it.
 */
export async function endsByChance(
  prober: Prober,
  { moves }: Opening,
  box: Named,
  allRows: Set<string>,
): Promise<boolean> {
  const byWord = grouped(allRows, (row) => [...new Set(words(row).filter((word) => /^\p{L}{4,}$/u.test(word)))]);
  const [word] = [...byWord]
    .filter(([, rows]) => rows.length >= LEAST_MATCHES && rows.length <= allRows.size / 2)
    .sort(([, a], [, b]) => b.length - a.length)
    .map(([each]) => each);
  if (!word || !prober.canAsk(3)) return false;
  const first = await prober.show(withMove(moves, { settings: [[box.name, word]] }));
  const matches = new Set(textsOf(first));
  let pages = 1;
  for await (const turned of prober.visitor.laterPages(prober.list!.rows)) {
    if (turned.problem || ++pages > MOST_PAGES) return false;
    const before = matches.size;
    for (const text of textsOf(prober.judge(turned, first.settings, first.form))) matches.add(text);
    if (matches.size === before) break;
  }
  const isNarrower = matches.size >= LEAST_MATCHES && matches.size < allRows.size;
  return isNarrower && [...matches].every((text) => allRows.has(text));
}
