import { suggestDetailRepairs } from '../detect/lists/repair.js';
import { addressOf } from '../dom/address.js';
import { isBlank, isFromSite, readFields, type Reading } from '../read/fields.js';
import { NonRetryableError, RetryableError } from '../model/errors.js';
import { BARE_DETAIL, type Fields } from '../model/record.js';
import type { Setting } from '../model/task.js';
import { asksForPassword } from '../session/browser/entry.js';
import { checkFound } from '../session/refusal.js';
import { StaleSessionError, type Digest, type Reader, type View } from '../session/session.js';
import type { Detail } from '../template/template.js';
import { notePage, readContext, type Job } from './job.js';
import { detailLink } from './links.js';
import { isSignedOut } from './outcome.js';

/** `detail.url` with a record's values in it, or nothing if one of them is blank. */
export function detailAddress(pattern: string, fields: Fields, base: string): string | undefined {
  const names = [...pattern.matchAll(/\{([^{}]+)\}/g)].map(([, name]) => name!);
  if (names.some((name) => isBlank(fields[name]))) return undefined;
  const text = (name: string): string =>
    typeof fields[name] === 'string' ? fields[name] : JSON.stringify(fields[name]);
  // A field that is the whole pattern holds an address already.
  const filled = pattern.replace(/\{([^{}]+)\}/g, (whole, name: string) =>
    whole === pattern ? text(name) : encodeURIComponent(text(name)),
  );
  return URL.parse(filled, base)?.href ?? filled;
}

/** Reads the pages of one entry of `detail`. */
export class DetailReader implements Reader {
  readonly step: string;
  readonly detail: Detail;
  readonly #job: Job;
  readonly #level: number;
  readonly #settings: Setting[];
  readonly #read = new WeakMap<View, Reading>();
  #hasShownSignIn = false;

  constructor(job: Job, level: number, settings: Setting[]) {
    this.#job = job;
    this.#level = level;
    this.#settings = settings;
    this.detail = job.template.details[level]!;
    this.step = level === 0 ? 'detail pages' : `detail pages ${level + 1}`;
  }

  read(view: View): Reading {
    if (!this.#read.has(view))
      this.#read.set(
        view,
        readFields(this.detail.fields, { node: view.page.root }, readContext(this.#job, view.page, this.#settings)),
      );
    return this.#read.get(view)!;
  }

  digest(view: View): Digest {
    const { fields, flaws, files } = this.read(view);
    const onward = this.#job.template.details.slice(this.#level + 1).map((later) => {
      const link = 'link' in later ? detailLink(view.page, later.link) : undefined;
      return link && (addressOf(view.page, link) ?? true);
    });
    const isOut = isSignedOut(this.#job, view);
    const blanks = [...this.#blanks(view), ...(isOut ? [' signed out'] : [])];
    return {
      text: JSON.stringify([fields, flaws, files.map(({ url }) => url), onward, isOut]),
      hasRecords: !this.#isBare(view),
      blanks,
    };
  }

  /** Whether a page that was not replaced gives every value that it gave before a click. */
  stillShows(before: View, after: View): boolean {
    if (after.exchanges.some(({ kind }) => kind === 'page') || this.#isBare(before)) return false;
    const [old, now] = [this.read(before).fields, this.read(after).fields];
    return Object.keys(old).every(
      (name) => isBlank(old[name]) || JSON.stringify(old[name]) === JSON.stringify(now[name]),
    );
  }

  /** Waits until a detail page can be believed. */
  async arrive(first: View): Promise<View> {
    const { session, doubts, pending, template } = this.#job;
    let view = first;
    const isRequired = (name: string): boolean => !this.detail.fields[name]!.optional;
    const isLacking = (): boolean => this.#isBare(view) && this.#blanks(view).some(isRequired);
    while (view.status < 400 && !view.file && this.#blanks(view).length > 0) {
      const later = await session.linger(
        view,
        isLacking() && !view.trouble && !(template.login && asksForPassword(view.page)) ? 'long' : 'brief',
      );
      if (!later) break;
      view = later;
    }
    // Some sites leave their frame off detail pages, so there the sign counts only once it has been seen.
    const isOut = isSignedOut(this.#job, view) && view.status !== 404;
    if (isOut && (this.#hasShownSignIn || view.status === 401 || asksForPassword(view.page)))
      throw new StaleSessionError('the site has signed the session out');
    this.#hasShownSignIn ||= !isOut && !view.isPopup && view.status < 400 && !view.file;
    if (this.#isBare(view) && session.showsObstacle(view))
      throw new StaleSessionError('the target of a `before` step has come back');
    if (template.login && /^https?:/.test(view.page.url)) this.#job.gate.checkScope(view.page.url);
    checkFound(view);
    const warning = doubts.check(view, !this.#blanks(view).some(isRequired));
    if (warning) pending.warnings.push(warning);
    notePage(this.#job, this.#level + 1, view);
    if (!isLacking()) {
      doubts.fittingDetails.add(this.#level);
      return view;
    }
    const hasFitted = doubts.fittingDetails.has(this.#level);
    if (!hasFitted) pending.warnings.push(...suggestDetailRepairs(view.page, this.detail.fields));
    if (this.#blanks(view).length < 2) return view;
    // Until some page has fitted, the template is the likelier fault, and only the first few pages are tried again.
    throw new (hasFitted || ++doubts.bareDetails <= 3 ? RetryableError : NonRetryableError)(
      `${view.page.url} ${BARE_DETAIL}`,
    );
  }

  missingLink(): NonRetryableError | undefined {
    if (Object.values(this.detail.fields).every(({ optional }) => optional)) return undefined;
    return new NonRetryableError(
      'link' in this.detail
        ? `nothing in the row matches \`detail.link\` (${this.detail.link})`
        : `${this.detail.url} needs a field that is blank`,
    );
  }

  #blanks(view: View): string[] {
    const { fields, files } = this.read(view);
    return Object.keys(fields).filter((name) => isBlank(fields[name]) && !files.some(({ field }) => field === name));
  }

  /** Whether the page gave nothing at all. */
  #isBare(view: View): boolean {
    const blanks = this.#blanks(view);
    return (
      this.read(view).flaws.length === 0 &&
      Object.entries(this.detail.fields).every(([name, field]) => !isFromSite(field) || blanks.includes(name))
    );
  }
}
