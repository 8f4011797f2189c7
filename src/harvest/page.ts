import { findForms } from '../detect/forms/forms.js';
import { mainText } from '../detect/article/main-text.js';
import { forbidsLinks, linksOf } from '../read/links.js';
import { readRows, type Row } from '../read/rows.js';
import { parseSitemap } from '../read/sitemap.js';
import { NonRetryableError, RetryableError } from '../model/errors.js';
import { header } from '../model/http.js';
import type { PageFinding, SitemapFinding } from '../model/finding.js';
import { messageOf } from '../model/halt.js';
import type { PageTask, SitemapTask } from '../model/task.js';
import { asksForPassword } from '../session/browser/entry.js';
import { StaleSessionError, type Digest, type Reader, type View } from '../session/session.js';
import { Gathering } from './gathering.js';
import { notePage, readContext, type Job } from './job.js';
import { isSignedOut } from './outcome.js';
import { persist } from './persist.js';

type Content = Pick<PageFinding, 'title' | 'text' | 'searchForms' | 'links'> & { rows: Row[] };

const NOTHING: Content = { title: null, text: null, searchForms: 0, links: [], rows: [] };

const HTML_START = /^\s*<(?:!doctype html|html)/i;

/** Control characters are all but absent from text, even in the wrong encoding, and about a tenth of any other data. */
function isBinary(text: string): boolean {
  const sample = text.slice(0, 2000);
  return (sample.match(/(?![\t\n\f\r\x80-\x9F])\p{Cc}/gu)?.length ?? 0) > Math.max(2, sample.length / 50);
}

class PageReader implements Reader {
  readonly step = 'pages';
  readonly #job: Job;
  readonly #read = new WeakMap<View, Content>();

  constructor(job: Job) {
    this.#job = job;
  }

  read(view: View): Content {
    const content = this.#read.get(view) ?? this.#contentOf(view);
    this.#read.set(view, content);
    return content;
  }

  digest(view: View): Digest {
    const { title, text, searchForms, links, rows } = this.read(view);
    const said = [
      title,
      text,
      searchForms,
      [...new Set(links.map(({ url }) => url))].sort(),
      rows.map(({ fields }) => fields),
    ];
    return { text: JSON.stringify(said), hasRecords: Boolean(text), blanks: text ? [] : ['text'] };
  }

  #contentOf(view: View): Content {
    if (view.file) return NOTHING;
    const { page, status, headers } = view;
    const { results } = this.#job.template;
    const main = mainText(page);
    if (isBinary(main.text)) return NOTHING;
    const mayFollow = status < 400 && ![headers['x-robots-tag']].flat().some((directives) => forbidsLinks(directives));
    return {
      ...main,
      searchForms: findForms(page).filter(({ kind }) => kind === 'search').length,
      links: mayFollow ? linksOf(page) : [],
      rows: results && status < 400 ? readRows(results, readContext(this.#job, page)) : [],
    };
  }
}

export async function harvestPage(job: Job, { url, validators }: PageTask): Promise<PageFinding> {
  const { session, template, doubts, pending, gate } = job;
  const reader = new PageReader(job);
  const visit = async (careful: boolean): Promise<PageFinding> => {
    let view = await session.visit({ url, validators, careful }, reader);
    while (reader.read(view).text === '') {
      const later = await session.linger(view, 'brief');
      if (!later) break;
      view = later;
    }
    if (isSignedOut(job, view) && asksForPassword(view.page))
      throw new StaleSessionError('the site has signed the session out');
    const { rows, ...content } = reader.read(view);
    const warning = doubts.check(view, Boolean(content.text));
    if (warning) pending.warnings.push(warning);
    if (content.text === null && !view.file) {
      pending.warnings.push(`${view.page.url} is served as HTML but holds binary data, so it has no text`);
    }
    notePage(job, 0, view);
    if (template.results) await new Gathering(job, []).take([...rows.entries()], view);
    const [etag, lastModified] = [header(view, 'etag') || undefined, header(view, 'last-modified') || undefined];
    return { kind: 'page', url: view.page.url, status: view.status, ...content, validators: { etag, lastModified } };
  };
  return persist(job, visit).catch(async (error: unknown) => {
    if (!(error instanceof RetryableError) || error.status !== 403) throw error;
    // One forbidden page among others is a dead link. A forbidden way in is the site's answer.
    const starts = template.start.map((start) => new URL(start));
    const [onlyStart, ...others] = starts.filter(({ hostname }) => hostname === new URL(url).hostname);
    if (onlyStart?.href === new URL(url).href && others.length === 0) {
      throw await gate.block(url, `${error.message}, each time that it was asked`);
    }
    return { kind: 'page', url, status: 403, title: null, text: null, searchForms: 0, links: [], validators: {} };
  });
}

export function harvestSitemap(job: Job, { url }: SitemapTask): Promise<SitemapFinding> {
  const { origin, pathname } = new URL(url);
  const usual = `${origin}/sitemap.xml`;
  return persist(job, async (): Promise<SitemapFinding> => {
    const { sitemaps } = await job.gate.robotsOf(origin, job.route);
    const named = sitemaps.flatMap((address) => URL.parse(address, origin)?.href ?? []);
    if (pathname === '/robots.txt') return { kind: 'sitemap', pages: [], sitemaps: named.length > 0 ? named : [usual] };

    const isGuess = url === usual && named.length === 0;
    const reply = await job.session.download({ url }).catch((error: unknown) => {
      if (isGuess && error instanceof RetryableError && error.status === 403) return undefined;
      throw error;
    });
    // Nobody promised a sitemap at the usual place, and many sites answer any address with a page.
    if (!reply || (isGuess && (reply.status >= 400 || HTML_START.test(reply.body.toString('utf8', 0, 200))))) {
      job.pending.warnings.push(`${origin} has no sitemap: its robots.txt names none, and none is at /sitemap.xml`);
      return { kind: 'sitemap', pages: [], sitemaps: [] };
    }
    if (reply.status >= 400) throw new NonRetryableError(`the sitemap answered ${reply.status}`);
    try {
      return job.secrets.redact({ kind: 'sitemap', ...parseSitemap(reply.body, reply.url) });
    } catch (error) {
      throw new NonRetryableError(messageOf(error));
    }
  });
}
