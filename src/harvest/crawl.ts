import { inMemory } from '../gate/spool.js';
import { NonRetryableError, RetryableError, StaleSessionError } from '../model/errors.js';
import type { PageFinding, SitemapFinding } from '../model/finding.js';
import { messageOf } from '../model/halt.js';
import { header } from '../model/http.js';
import type { PageTask, SitemapTask } from '../model/task.js';
import { asksForPassword, isSignedOut } from '../read/signs.js';
import { parseSitemap } from '../read/sitemap.js';
import { SIGNED_OUT } from './await-results.js';
import { RecordCollector } from './collector.js';
import { checkOwnRequests } from './own-requests.js';
import { Retries } from './retry.js';
import { notePage, type TaskScope } from './scope.js';

const HTML_START = /^\s*<(?:!doctype html|html)/i;

async function readPage(scope: TaskScope, { url, validators }: PageTask, isFresh: boolean): Promise<PageFinding> {
  const { session, reader, template, outbox } = scope;
  let page = await session.visit({ url, validators, isFresh, purpose: { kind: 'crawled', settings: [] } });
  while (reader.crawled(page).text === '') {
    const later = await session.waitForChange(page, 'brief');
    if (!later) break;
    page = later;
  }
  if (isSignedOut(page, template.login) && asksForPassword(page.dom)) throw new StaleSessionError(SIGNED_OUT);
  const { rows, ...content } = reader.crawled(page);
  checkOwnRequests(scope, page, Boolean(content.text));
  if (content.text === null && !page.file)
    outbox.warnings.push(`${page.dom.url} is served as HTML but holds binary data, so it has no text`);
  notePage(scope, 0, page);
  if (template.results)
    await new RecordCollector(scope).take(
      rows.map((row, at) => ({ row, at })),
      page,
    );
  const etag = header(page, 'etag') || undefined;
  const lastModified = header(page, 'last-modified') || undefined;
  return { kind: 'page', url: page.dom.url, status: page.status, ...content, validators: { etag, lastModified } };
}

/** Fetches one address of a link crawl. */
export async function harvestPage(scope: TaskScope, task: PageTask): Promise<PageFinding> {
  const { template, gate } = scope;
  const { url } = task;
  const retries = new Retries(scope, { isWholeTask: true });
  return retries
    .run(() => readPage(scope, task, retries.isFresh))
    .catch(async (error: unknown) => {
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

export function harvestSitemap(scope: TaskScope, { url }: SitemapTask): Promise<SitemapFinding> {
  const { origin, pathname } = new URL(url);
  const usual = `${origin}/sitemap.xml`;
  return new Retries(scope, { isWholeTask: true }).run(async (): Promise<SitemapFinding> => {
    const { sitemaps } = await scope.gate.robotsOf(origin, scope.route);
    const named = sitemaps.flatMap((address) => URL.parse(address, origin)?.href ?? []);
    if (pathname === '/robots.txt') return { kind: 'sitemap', pages: [], sitemaps: named.length > 0 ? named : [usual] };

    const isGuess = url === usual && named.length === 0;
    const reply = await scope.session
      .download(url)
      .then(inMemory)
      .catch((error: unknown) => {
        if (isGuess && error instanceof RetryableError && error.status === 403) return undefined;
        throw error;
      });
    // Nobody promised a sitemap at the usual place, and many sites answer any address with a page.
    if (!reply || (isGuess && (reply.status >= 400 || HTML_START.test(reply.body.toString('utf8', 0, 200))))) {
      scope.outbox.warnings.push(`${origin} has no sitemap: its robots.txt names none, and none is at /sitemap.xml`);
      return { kind: 'sitemap', pages: [], sitemaps: [] };
    }
    if (reply.status >= 400) throw new NonRetryableError(`the sitemap answered ${reply.status}`);
    try {
      return { kind: 'sitemap', ...parseSitemap(reply.body, reply.url) };
    } catch (error) {
      throw new NonRetryableError(messageOf(error), { cause: error });
    }
  });
}
