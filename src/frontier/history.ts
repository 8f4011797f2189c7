import { hash } from 'node:crypto';
import type { Database, Statement } from 'better-sqlite3';
import { NO_ANSWER, type Link, type PageFinding } from '../model/finding.js';
import type { Validators } from '../model/task.js';
import { simhash } from '../text/simhash.js';
import { withoutLinkTargets } from '../text/words.js';
import type { Sightings } from './freshness.js';

export interface PageCopy extends Pick<PageFinding, 'status' | 'title' | 'text' | 'searchForms' | 'forms' | 'links'> {
  /** Null for a copy of stored format 1. */
  contentType: string | null;
}

/** What is known of a page without reading its text. */
export interface Trace extends Sightings {
  status: number;
  validators: Validators;
  simhash: Buffer | null;
  contentType: string | null;
  /** The copy was read with other settings, so it does not hold even if the page is unchanged. */
  isOutdated: boolean;
}

/** The status of a stored redirect of any kind. No page has it, since a browser may stop at a real 3xx with no target. */
export const REDIRECT = 399;

/** An origin or a form that has been silent for longer than this is gone, and no longer just down. */
export const LONGEST_OUTAGE_MS = 30 * 24 * 3_600_000;

type StoredTrace = Omit<Trace, 'validators' | 'isOutdated'> & { validators: string; reading: string | null };
type StoredLink = [url: string, text: string, context: string, block: number];
type Key = [scope: string, url: string];

/** The latest copy of every page, over all runs with the same variables. */
export class PageHistory {
  readonly #scope: string;
  readonly #now: number;
  readonly #reading: string;
  readonly #page: Statement<Key, Omit<PageCopy, 'links' | 'forms'> & { links: string; forms: string | null }>;
  readonly #trace: Statement<Key, StoredTrace>;
  readonly #answered: Statement;
  readonly #save: Statement;
  readonly #confirm: Statement;

  /**
   * All visits of a run count as made at `now`, so that a page's place in the run does not skew its change rate.
   * `reading` names the settings that shape a copy.
   */
  constructor(db: Database, scope: string, now: number, reading: string) {
    this.#reading = reading;
    this.#scope = scope;
    this.#now = now;
    const where = 'WHERE scope = ? AND url = ?';
    this.#page =
      db.prepare(`SELECT status, title, text, search_forms AS searchForms, links, forms, content_type AS contentType
       FROM crawl_pages ${where}`);
    this.#trace = db.prepare(
      `SELECT status, validators, simhash, first_at AS firstAt, last_at AS lastAt, revisits, changes,
         content_type AS contentType, reading
       FROM crawl_pages ${where}`,
    );
    this.#answered = db.prepare(
      'SELECT 1 FROM crawl_pages WHERE scope = ? AND url >= ? AND url < ? AND status < ? AND last_at > ? LIMIT 1',
    );
    this.#save = db.prepare(
      `INSERT INTO crawl_pages
       VALUES (:scope, :url, :status, :searchForms, :validators, :digest, :simhash, :now, :now, 0, 0, :title, :text, :links,
         :contentType, :reading, :forms)
       ON CONFLICT DO UPDATE SET status = :status, search_forms = :searchForms, validators = :validators,
         digest = :digest, simhash = :simhash, last_at = :now, revisits = revisits + 1,
         changes = changes + (digest != :digest AND reading IS :reading), title = :title, text = :text, links = :links,
         content_type = :contentType, reading = :reading, forms = :forms`,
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
    return { ...row, links, forms: JSON.parse(row.forms ?? '[]') as string[] };
  }

  trace(url: string): Trace | undefined {
    const row = this.#trace.get(this.#scope, url);
    if (!row) return undefined;
    return { ...row, validators: JSON.parse(row.validators) as Validators, isOutdated: row.reading !== this.#reading };
  }

  /** Whether a page of this scheme, host and port has been had in recent weeks. */
  hasAnswered(origin: string): boolean {
    // 0 is the character after the slash.
    const since = this.#now - LONGEST_OUTAGE_MS;
    return this.#answered.get(this.#scope, `${origin}/`, `${origin}0`, NO_ANSWER, since) !== undefined;
  }

  save(
    url: string,
    { status, contentType, title, text, searchForms, forms, links }: PageCopy,
    validators: Validators,
  ): void {
    this.#save.run({
      scope: this.#scope,
      url,
      now: this.#now,
      reading: this.#reading,
      status,
      contentType,
      title,
      text,
      searchForms,
      forms: forms ? JSON.stringify(forms) : null,
      validators: JSON.stringify(validators),
      // Of the main text only, so that a clock or a rotating banner is no change. A file has only its validators.
      digest: hash('sha1', JSON.stringify([status, title, text ?? validators])),
      simhash: status < 300 && text !== null ? simhash(withoutLinkTargets(text)) : null,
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
    this.save(url, { status: REDIRECT, contentType: '', title: target, text: null, searchForms: 0, links }, {});
  }
}
