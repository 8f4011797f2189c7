import { words } from '../../src/text/words.js';
import { seeded } from './drive.js';
import type { Row, Site } from './site.js';

/** How a search engine differs from one that finds whole words and lists its rows in their given order. */
export interface Engine {
  /** The term under which it files a word; none if it ignores the word. */
  term?: (word: string) => string | undefined;
  /** Text that it searches and the row does not show. */
  hiddenText?: (row: Row, random: () => number) => string;
  /** Lower comes first. */
  rank?: (row: Row, random: () => number) => number;
  /** It fills up an answer with rows that match only a word of like spelling, after those that match exactly. */
  isFuzzy?: boolean;
  /** It matches any of the words typed, and the template types one that half of the rows have. Those come last. */
  matchesAny?: boolean;
}

export const wordsOf = (row: Row): Set<string> =>
  new Set(
    Object.entries(row).flatMap(([name, text]) => (name !== 'id' && typeof text === 'string' ? words(text) : [])),
  );

/** Generated words end in their rank, so each has two others with the same stem. */
const stem = (word: string): string => word.replace(/\d+$/, (rank) => String(Math.floor(Number(rank) / 3)));

const STOP_WORD = /^(word[0-4]|a|by|in|of)$/;

export const ENGINES = {
  'fixed order': {},
  'short rows first': { rank: (row) => wordsOf(row).size },
  'long rows first': { rank: (row) => -wordsOf(row).size },
  'order differs by word': { rank: (_, random) => random() },
  'stems, stop words': { term: (word) => (STOP_WORD.test(word) ? undefined : stem(word)) },
  'hidden text': {
    hiddenText: (_, random) => Array.from({ length: 8 }, () => `word${Math.floor(30_000 ** random())}`).join(' '),
  },
  'word or its like': { isFuzzy: true },
  'any of two words': { matchesAny: true },
} satisfies Record<string, Engine>;

function indexOf(rows: Row[], termsOf: (row: Row) => (string | undefined)[]): Map<string | undefined, Row[]> {
  const index = new Map<string | undefined, Row[]>();
  for (const row of rows) {
    for (const term of new Set(termsOf(row))) {
      const hits = index.get(term) ?? [];
      index.set(term, hits);
      hits.push(row);
    }
  }
  index.delete(undefined);
  return index;
}

/** A site with one box, Words, and no way to list everything. */
export function library(rows: Row[], cap: number, totals: boolean, engine: Engine = {}): Site {
  const { term = (word: string): string => word, hiddenText, rank, isFuzzy, matchesAny } = engine;
  const random = seeded(rows.length);
  const index = indexOf(rows, (row) => [...wordsOf(row), ...words(hiddenText?.(row, random) ?? '')].map(term));
  const byStem = indexOf(isFuzzy ? rows : [], (row) => [...wordsOf(row)].map(stem));
  for (const hits of rank ? index.values() : []) {
    const ranks = new Map(hits.map((row) => [row, rank!(row, random)]));
    hits.sort((a, b) => ranks.get(a)! - ranks.get(b)!);
  }
  const withTypedWord = matchesAny ? rows.filter(() => random() < 0.5) : [];
  const find: Site['find'] = ({ Words = '' }) => {
    const hits = index.get(term(Words)) ?? [];
    const lesser = byStem.get(stem(Words)) ?? withTypedWord;
    return lesser.length > 0 ? [...new Set([...hits, ...lesser])] : hits;
  };
  return { find, cap, totals };
}
