import { words } from '../../src/text/words.js';
import type { Row, Site } from './site.js';

/** A rank from 0, where rank r comes up about 1 / (r + 1) times as often as the first. */
const zipf = (size: number, random: () => number): number => Math.floor((size + 1) ** random()) - 1;

/** RunTables whose titles mix common words with those of their author's subject, most read first. */
export function books(count: number, random: () => number): Row[] {
  return Array.from({ length: count }, (_, at) => {
    const author = zipf(count / 3, random) + Math.floor(random() * 20);
    const word = (): string =>
      random() < 0.6 ? `word${zipf(count * 2, random)}` : `subject${author % 50}x${zipf(count / 20, random)}`;
    const title = Array.from({ length: 2 + Math.floor(random() * 5) }, word).join(' ');
    return { id: `book${at}`, title, author: `given${author % 97} family${author}` };
  });
}

export const wordsOf = (row: Row): Set<string> =>
  new Set([row.title, row.author].flatMap((text) => (typeof text === 'string' ? words(text) : [])));

/** A site with one box, Words, that finds whole words and has no way to list everything. */
export function library(rows: Row[], cap: number, totals: boolean): Site {
  const index = new Map<string, Row[]>();
  for (const row of rows) {
    for (const word of wordsOf(row)) {
      const hits = index.get(word) ?? [];
      index.set(word, hits);
      hits.push(row);
    }
  }
  return { find: ({ Words = '' }) => index.get(Words) ?? [], cap, totals };
}
