// How fresh the records stay when each daily run may fetch only part of a site: `adaptive` against taking pages in turn.
import { loadTemplate } from '../src/template/load.js';
import { HOME, crawlDatabase, drive, pageAt, seeded, type Web } from './crawl/drive.js';

const PAGES = 400;
const DAYS = 80;
/** The days before this are left for learning the rates. */
const FIRST_SCORED_DAY = 30;

/** Changes a day, from a number between 0 and 1. */
const SITES: Record<string, (draw: number) => number> = {
  'mostly static': (draw) => (draw < 0.15 ? 0.3 : 0.002),
  'every pace': (draw) => 10 ** (3 * draw - 2.5),
  'all alike': () => 0.05,
};

async function freshness(rateOf: (draw: number) => number, budget: number): Promise<Record<string, number>> {
  const random = seeded('revisits');
  const pages = Array.from({ length: PAGES }, (_, number) => {
    return { url: `${HOME}/${number}`, rate: rateOf(random()), version: 0, versionInTurn: 0 };
  });
  const addresses = pages.map((page) => page.url);
  const web: Web = ({ url }) => {
    const page = pages[addresses.indexOf(url)];
    return page ? pageAt(url, [], { text: `${url} ${page.version}` }) : pageAt(url, addresses);
  };
  const db = crawlDatabase();
  drive(await loadTemplate({ start: HOME, crawl: { order: 'breadth' } }), web, { db });
  // One more, for the start page.
  const template = await loadTemplate({ start: HOME, crawl: { revisit: 'adaptive', maxPages: budget + 1 } });

  let [adaptive, inTurn] = [0, 0];
  for (let day = 2; day <= DAYS; day++) {
    for (const page of pages) if (random() > Math.exp(-page.rate)) page.version++;
    const { records } = drive(template, web, { db, run: day });
    for (let turn = 0; turn < budget; turn++) {
      const page = pages[(day * budget + turn) % PAGES]!;
      page.versionInTurn = page.version;
    }
    if (day < FIRST_SCORED_DAY) continue;
    adaptive += pages.filter(({ url, version }) => records.get(url)?.text === `${url} ${version}`).length;
    inTurn += pages.filter((page) => page.versionInTurn === page.version).length;
  }
  const percent = (count: number): number => Number(((100 * count) / PAGES / (DAYS - FIRST_SCORED_DAY + 1)).toFixed(1));
  return { 'fresh, in turn (%)': percent(inTurn), 'fresh, adaptive (%)': percent(adaptive) };
}

const rows: Record<string, Record<string, number>> = {};
for (const [name, rateOf] of Object.entries(SITES)) {
  for (const share of [0.1, 0.25]) rows[`${name}, ${share * 100}% a day`] = await freshness(rateOf, share * PAGES);
}
console.table(rows);
