import { HOME, pageAt, seeded, type Web } from './drive.js';

const TOPICS = 20;
const WORDS = { ofTopic: 60, common: 2000, inPage: 120, onTopicShare: 0.15 };
const LINKS = { inPage: 16, withinTopic: 0.35, toPopular: 0.3, tellingText: 0.4 };

export interface TopicalWeb {
  web: Web;
  topicOf(url: string): number;
  /** A page of a topic. */
  address(topic: number, nth: number): string;
  keywords(topic: number): string[];
  /** How many pages link to each address. */
  backlinks: Map<string, number>;
}

/** A made-up word for each number. */
function word(number: number): string {
  return number
    .toString()
    .replace(/\d/g, (digit) => ['ba', 'de', 'fi', 'go', 'ku', 'la', 'me', 'ni', 'po', 'ru'][Number(digit)]!);
}

/**
 * A site of `size` pages in twenty equal topics. A page draws some of its words from its topic, and links within its
 * topic, to popular pages and at random. Only some links have text that tells their topic.
 */
export function topicalWeb(size: number): TopicalWeb {
  const random = seeded('topical web');
  const skewed = (count: number): number => Math.floor(count * random() ** 3);
  const topicWord = (topic: number, nth: number): string => word(WORDS.common + topic * WORDS.ofTopic + nth);
  const wordAbout = (topic: number, share: number): string =>
    random() < share ? topicWord(topic, skewed(WORDS.ofTopic)) : word(Math.floor(WORDS.common * random() ** 2));
  const address = (topic: number, nth: number): string => `${HOME}/page/${nth * TOPICS + topic}`;
  const numberOf = (url: string): number => Number(url.split('/').at(-1));

  function target(topic: number): number {
    const draw = random();
    if (draw < LINKS.withinTopic) return Math.floor((random() * size) / TOPICS) * TOPICS + topic;
    return draw < LINKS.withinTopic + LINKS.toPopular ? skewed(size) : Math.floor(random() * size);
  }

  const pages = Array.from({ length: size }, (_, number) => {
    const topic = number % TOPICS;
    const text = Array.from({ length: WORDS.inPage }, () => wordAbout(topic, WORDS.onTopicShare)).join(' ');
    const links = Array.from({ length: 1 + Math.floor(random() * 2 * LINKS.inPage) }, () => {
      const to = target(topic);
      return { url: `${HOME}/page/${to}`, text: wordAbout(to % TOPICS, LINKS.tellingText) };
    });
    return pageAt(`${HOME}/page/${number}`, links, { text });
  });

  const backlinks = new Map<string, number>();
  for (const { url } of pages.flatMap((page) => page.links)) backlinks.set(url, (backlinks.get(url) ?? 0) + 1);
  return {
    web: (task) => pages[numberOf(task.url)]!,
    topicOf: (url) => numberOf(url) % TOPICS,
    address,
    keywords: (topic) => [0, 2, 4].map((nth) => topicWord(topic, nth)),
    backlinks,
  };
}
