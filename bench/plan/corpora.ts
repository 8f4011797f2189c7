import type { Row } from './site.js';

type Random = () => number;

/** Generates records, the most read or the newest first. */
export type Corpus = (count: number, random: Random) => Row[];

/** A rank from 0, where rank r comes up about 1 / (r + 1) times as often as the first. */
const zipf = (size: number, random: Random): number => Math.floor((size + 1) ** random()) - 1;

/** Like `zipf`, with a head of about `head` ranks that are nearly as common as each other. */
const flatZipf = (size: number, head: number, random: Random): number =>
  Math.floor(head * (size / head + 1) ** random()) - head;

const between = (least: number, most: number, random: Random): number =>
  least + Math.floor(random() * (most - least + 1));

const phrase = (length: number, word: () => string): string => Array.from({ length }, word).join(' ');

const rowsOf = (count: number, fields: (at: number) => Record<string, string>): Row[] =>
  Array.from({ length: count }, (_, at) => ({ id: `record${at}`, ...fields(at) }));

/** A word of running text, in which `word0` to `word4` play the part of "the" and "of". */
const prose = (random: Random): string => `word${zipf(30_000, random)}`;

const person = (random: Random): string => `given${flatZipf(1500, 8, random)} family${flatZipf(30_000, 30, random)}`;

/** Titles that mix common words with those of their author's subject. */
export const books: Corpus = (count, random) =>
  rowsOf(count, () => {
    const author = zipf(count / 3, random) + between(0, 19, random);
    const word = (): string =>
      random() < 0.6 ? `word${zipf(count * 2, random)}` : `subject${author % 50}x${zipf(count / 20, random)}`;
    return { title: phrase(between(2, 6, random), word), author: `given${author % 97} family${author}` };
  });

/** One to four words, so that many records have only words that are too common or that no other has. */
const headings: Corpus = (count, random) =>
  rowsOf(count, () => ({ title: phrase(between(1, 4, random), () => prose(random)) }));

/** From 5 to 60 words, mostly few. */
const abstracts: Corpus = (count, random) =>
  rowsOf(count, () => ({ title: phrase(Math.floor(5 * 12 ** random()), () => prose(random)) }));

/** A short title and a name, in a form letter that is most of the text. */
const tickets: Corpus = (count, random) =>
  rowsOf(count, () => ({
    title: phrase(between(2, 5, random), () => prose(random)),
    text: `a ticket by ${person(random)} filed in ${2020 - zipf(60, random)}`,
    status: `status ${random() < 0.9 ? 'open' : 'closed'} type request priority level${zipf(3, random)}`,
  }));

const people: Corpus = (count, random) =>
  rowsOf(count, () => ({ title: person(random), town: `town${flatZipf(count / 5, 2, random)}` }));

/** Small vocabularies, in which few words are rare. */
const permits: Corpus = (count, random) =>
  rowsOf(count, () => ({
    title: `work${zipf(12, random)} of part${zipf(40, random)}`,
    address: `${between(1, 300, random)} name${flatZipf(count / 8, 10, random)} street${zipf(4, random)}`,
  }));

/** Subjects that follow one another in time, and share only the words of running text. */
const news: Corpus = (count, random) =>
  rowsOf(count, (at) => {
    const subject = Math.floor((12 * at) / count + 2 * random());
    const word = (): string => (random() < 0.5 ? prose(random) : `subject${subject}x${zipf(500, random)}`);
    return { title: phrase(between(4, 10, random), word) };
  });

/** Volumes that repeat the name and the author of their series, so that several words give the same rows. */
const series: Corpus = (count, random) => {
  const all = Array.from({ length: Math.ceil(count / 4) }, () => ({
    name: phrase(between(1, 3, random), () => prose(random)),
    author: person(random),
  }));
  return rowsOf(count, () => {
    const { name, author } = all[flatZipf(all.length, 10, random)]!;
    return { title: `${name} ${phrase(between(1, 3, random), () => prose(random))}`, author };
  });
};

/** Set phrases, whose words come together, among words that few other records have. */
const phrases: Corpus = (count, random) =>
  rowsOf(count, () => {
    const part = (): string => {
      const rank = flatZipf(20_000, 3, random);
      return random() < 0.4 ? `first${rank} second${rank} ${prose(random)}` : `rare${flatZipf(30_000, 30, random)}`;
    };
    return { title: `${random() < 0.5 ? 'word0 ' : ''}${phrase(between(1, 3, random), part)}` };
  });

export const CORPORA = { books, headings, phrases, abstracts, tickets, people, permits, news, series };
