import { hash } from 'node:crypto';
import type { Database, Statement } from 'better-sqlite3';
import type { Link, PageFinding } from '../model/finding.js';
import type { Validators } from '../model/task.js';
import { simhash } from '../text/simhash.js';
import type { Sightings } from './freshness.js';

export type PageCopy = Pick<PageFinding, 'status' | 'title' | 'text' | 'searchForms' | 'links'>;

/** What is known of a page without reading its text. */
export interface Trace extends Sightings {
  status: number;
  validators: Validators;
  simhash: Buffer | null;
}

/** The status of a stored redirect of any kind. No page has it, since a browser may stop at a real 3xx with no target. */
export const REDIRECT = 399;

type StoredLink = [url: string, text: string, context: string, block: number];
type Key = [scope: string, url: string];

/** The latest copy of every page, over all runs with the same variables. */
export class PageHistory {
  readonly #scope: string;
  readonly #now: number;
  readonly #page: Statement<Key, Omit<PageCopy, 'links'> & { links: string }>;
  readonly #trace: Statement<Key, Omit<Trace, 'validators'> & { validators: string }>;
  readonly #save: Statement;
  readonly #confirm: Statement;

  /** All visits of a run count as made at `now`, so that a page's place in the run does not skew its change rate. */
  constructor(db: Database, scope: string, now: number) {
    this.#scope = scope;
    this.#now = now;
    const where = 'WHERE scope = ? AND url = ?';
    this.#page = db.prepare(`SELECT status, title, text, search_forms AS searchForms, links FROM crawl_pages ${where}`);
    this.#trace = db.prepare(
      `SELECT status, validators, simhash, first_at AS firstAt, last_at AS lastAt, revisits, changes
       FROM crawl_pages ${where}`,
    );
    this.#save = db.prepare(
      `INSERT INTO crawl_pages
       VALUES (:scope, :url, :status, :searchForms, :validators, :digest, :simhash, :now, :now, 0, 0, :title, :text, :links)
       ON CONFLICT DO UPDATE SET status = :status, search_forms = :searchForms, validators = :validators,
         digest = :digest, simhash = :simhash, last_at = :now, revisits = revisits + 1,
         changes = changes + (digest != :digest), title = :title, text = :text, links = :links`,
    );
    this.#confirm = db.prepare(`UPDATE crawl_pages SET last_at = ?, revisits = revisits + 1 ${where}`);
  }

  page(url: string): PageCopy | undefined {
    const row = this.#page.get(this.#scope, url);
    if (!row) return undefined;
    const links = (JSON.parse(row.links) as StoredLink[]).map(([url, text, context, block]): Link => ({
      url,
      text,
      context,
      block,
    }));
    return { ...row, links };
  }

  trace(url: string): Trace | undefined {
    const row = this.#trace.get(this.#scope, url);
    return row && { ...row, validators: JSON.parse(row.validators) as Validators };
  }

  save(url: string, { status, title, text, searchForms, links }: PageCopy, validators: Validators): void {
    this.#save.run({
      scope: this.#scope,
      url,
      now: this.#now,
      status,
      title,
      text,
      searchForms,
      validators: JSON.stringify(validators),
      // Of the main text only, so that a clock or a rotating banner is no change. A file has only its validators.
      digest: hash('sha1', JSON.stringify([status, title, text ?? validators])),
      simhash: status < 300 && text !== null ? simhash(text) : null,
      links: JSON.stringify(links.map((link): StoredLink => [link.url, link.text, link.context, link.block])),
    });
  }

  /** Notes that the stored copy still holds. */
  confirm(url: string): void {
    this.#confirm.run(this.#now, this.#scope, url);
  }

  /** Keeps a redirect as a page with one link. The target stands as its title, so that a new target is a change. */
  saveRedirect(url: string, target: string): void {
    const links = [{ url: target, text: '', context: '', block: 0 }];
    this.save(url, { status: REDIRECT, title: target, text: null, searchForms: 0, links }, {});
  }
}
