import { findForms } from '../detect/forms.js';
import { mainText } from '../detect/main-text.js';
import { linksOf } from '../extract/links.js';
import { readRows, type Row } from '../extract/rows.js';
import { parseSitemap } from '../extract/sitemap.js';
import { DeadEnd, Setback } from '../gate/faults.js';
import { header } from '../gate/transport.js';
import type { PageFinding, SitemapFinding } from '../model/finding.js';
import { messageOf } from '../model/halt.js';
import type { PageTask, SitemapTask } from '../model/task.js';
import { asksForPassword } from '../session/browser/entry.js';
import { Lapse, type Digest, type Reader, type View } from '../session/session.js';
import { Gathering } from './gathering.js';
import { notePage, readContext, type Job } from './job.js';
import { isSignedOut } from './outcome.js';
import { persist } from './persist.js';

type Content = Pick<PageFinding, 'title' | 'text' | 'searchForms' | 'links'> & { rows: Row[] };

const NOTHING: Content = { title: null, text: null, searchForms: 0, links: [], rows: [] };

class PageReader implements Reader {
  readonly step = 'pages';
  readonly #job: Job;
  readonly #read = new WeakMap<View, Content>();

  constructor(job: Job) {
    this.#job = job;
  }

  read(view: View): Content {
    if (view.file) return NOTHING;
    const { page, status } = view;
    const { results } = this.#job.template;
    const content = this.#read.get(view) ?? {
      ...mainText(page),
      searchForms: findForms(page).filter(({ kind }) => kind === 'search').length,
      links: status < 400 ? linksOf(page) : [],
      rows: results && status < 400 ? readRows(results, readContext(this.#job, page)) : [],
    };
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
}

export async function harvestPage(job: Job, { url, validators }: PageTask): Promise<PageFinding> {
  const { session, template, doubts, pending } = job;
  const reader = new PageReader(job);
  const visit = async (careful: boolean): Promise<PageFinding> => {
    let view = await session.visit({ url, validators, careful }, reader);
    while (!view.file && !reader.read(view).text) {
      const later = await session.linger(view, 'brief');
      if (!later) break;
      view = later;
    }
    if (isSignedOut(job, view) && asksForPassword(view.page)) throw new Lapse('the site has signed the session out');
    const { rows, ...content } = reader.read(view);
    const warning = doubts.check(view, Boolean(content.text));
    if (warning) pending.warnings.push(warning);
    notePage(job, 0, view);
    if (template.results) await new Gathering(job, []).take([...rows.entries()], view);
    const [etag, lastModified] = [header(view, 'etag') || undefined, header(view, 'last-modified') || undefined];
    return { kind: 'page', url: view.page.url, status: view.status, ...content, validators: { etag, lastModified } };
  };
  return persist(job, visit).catch((error: unknown) => {
    if (!(error instanceof Setback) || error.status !== 403) throw error;
    return { kind: 'page', url, status: 403, title: null, text: null, searchForms: 0, links: [], validators: {} };
  });
}

export function harvestSitemap(job: Job, { url }: SitemapTask): Promise<SitemapFinding> {
  const { origin, pathname } = new URL(url);
  return persist(job, async (): Promise<SitemapFinding> => {
    if (pathname === '/robots.txt') {
      const { sitemaps } = await job.gate.robotsOf(origin, job.route);
      const named = sitemaps.flatMap((address) => URL.parse(address, origin)?.href ?? []);
      return { kind: 'sitemap', pages: [], sitemaps: named.length > 0 ? named : [`${origin}/sitemap.xml`] };
    }
    const { status, body } = await job.session.download({ url });
    // Nobody promised that there is a sitemap at the usual place.
    if (status >= 400 && pathname === '/sitemap.xml') return { kind: 'sitemap', pages: [], sitemaps: [] };
    if (status >= 400) throw new DeadEnd(`the sitemap answered ${status}`);
    try {
      return { kind: 'sitemap', ...parseSitemap(body, url) };
    } catch (error) {
      throw new DeadEnd(messageOf(error));
    }
  });
}
