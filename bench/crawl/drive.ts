import Sqlite, { type Database } from 'better-sqlite3';
import { Frontier } from '../../src/frontier/frontier.js';
import { hashText, scramble } from '../../src/text/hash.js';
import type { Finding, Link, PageFinding } from '../../src/model/finding.js';
import type { Fields } from '../../src/model/record.js';
import type { Account } from '../../src/model/source.js';
import type { PageTask, SitemapTask } from '../../src/model/task.js';
import { MIGRATIONS } from '../../src/store/schema.js';
import type { Template } from '../../src/template/template.js';

export const HOME = 'http://site.test';
export const DAY_MS = 86_400_000;

/** A site without a network: it answers a task at once. */
export type Web = (task: PageTask | SitemapTask) => Finding;

export interface Crawled {
  /** In the order handed out. */
  asked: string[];
  /** By address. */
  records: Map<string, Fields>;
  account: Account;
}

export interface DriveOptions {
  db?: Database;
  /** The run's id, and the day that it starts on. */
  run?: number;
  concurrency?: number;
  /** Picks which open task ends next. By default it is the oldest. */
  random?: () => number;
  /** Stops as a kill would, once this many tasks have ended. */
  killAfter?: number;
}

export function crawlDatabase(file = ':memory:'): Database {
  return new Sqlite(file).exec(MIGRATIONS.join(''));
}

/** Numbers from 0 to 1 that depend only on the seed. */
export function seeded(seed: string): () => number {
  let state = hashText(seed);
  return () => scramble((state += 0x9e3779b9)) / 2 ** 32;
}

/** The finding of a page. A link may be just its address, and addresses may be relative to the page. */
export function pageAt(
  url: string,
  links: (string | Pick<Link, 'url' | 'text'>)[],
  more: Partial<PageFinding> = {},
): PageFinding {
  const resolved = links.map((link): Link => {
    const { url: href, text } = typeof link === 'string' ? { url: link, text: '' } : link;
    return { url: new URL(href, url).href, text, context: '', block: 0 };
  });
  return {
    kind: 'page',
    url,
    status: 200,
    contentType: 'text/html',
    title: null,
    text: null,
    searchForms: 0,
    validators: {},
    links: resolved,
    ...more,
  };
}

/** Runs a frontier against a web, as the coordinator would. */
export function drive(template: Template, web: Web, options: DriveOptions = {}): Crawled {
  const { db = crawlDatabase(), run = 1, concurrency = 1, random = (): number => 0, killAfter = Infinity } = options;
  const frontier = new Frontier(db, template, { id: run, scope: '', startedAt: run * DAY_MS });
  const learn = db.transaction((task: PageTask | SitemapTask) => frontier.learn(task, web(task)));
  const asked: string[] = [];
  const records = new Map<string, Fields>();
  const open: (PageTask | SitemapTask)[] = [];
  for (let ended = 0; ended < killAfter; ended++) {
    while (open.length < concurrency) {
      const task = frontier.next() as PageTask | SitemapTask | undefined;
      if (!task) break;
      open.push(task);
      asked.push(task.url);
    }
    const [task] = open.splice(Math.floor(random() * open.length), 1);
    if (!task) break;
    for (const { fields } of learn(task)) records.set(fields.url as string, fields);
  }
  return { asked, records, account: frontier.account() };
}
