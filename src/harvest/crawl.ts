import { inMemory } from '../gate/spool.js';
import { ConnectionError, NonRetryableError, RetryableError, StaleSessionError } from '../model/errors.js';
import { NO_ANSWER, type PageFinding, type SitemapFinding } from '../model/finding.js';
import { messageOf } from '../model/halt.js';
import { mediaType } from '../model/http.js';
import type { Page } from '../model/page.js';
import type { PageTask, SitemapTask } from '../model/task.js';
import { LONGEST_NOTICE, noticeIn } from '../read/checks/notice.js';
import { asksNotToFollow } from '../read/links.js';
import { asksForPassword, isSignedOut } from '../read/signs.js';
import { parseSitemap } from '../read/sitemap.js';
import { archiveCrawled, validatorsOf } from './archiving.js';
import { SIGNED_OUT } from './await-results.js';
import { browserHint } from './browser-hint.js';
import { RecordCollector } from './collector.js';
import { fileText, hasText } from './crawled-file.js';
import { checkOwnRequests } from './own-requests.js';
import { Retries } from './retry.js';
import { notePage, type TaskScope } from './scope.js';

const HTML_START = /^\s*<(?:!doctype html|html)/i;

function deadLink(url: string, status: number): PageFinding {
  return {
    kind: 'page',
    url,
    status,
    contentType: '',
    title: null,
    text: null,
    searchForms: 0,
    links: [],
    validators: {},
  };
}

/** The origin that gave no reply, if that is what went wrong. Where robots.txt is obeyed, that is the first to get none. */
function silentOrigin(error: unknown): string | undefined {
  const ofRobots =
    error instanceof NonRetryableError && error.cause instanceof RetryableError ? error.cause : undefined;
  const url = error instanceof ConnectionError ? error.url : ofRobots?.url;
  return url && new URL(url).origin;
}

/** All else hangs on the links of a start page, so a crawl that ends there has to say why. */
function explainDeadEnd({ settings, outbox }: TaskScope, page: Page): void {
  const hint = settings.engine === 'http' && browserHint(page);
  if (hint) throw new NonRetryableError(hint);
  if (asksNotToFollow(page)) outbox.warnings.push(`${page.dom.url} is marked nofollow, so its links were not followed`);
}

async function readPage(scope: TaskScope, task: PageTask, retries: Retries): Promise<PageFinding> {
  const { session, reader, template, outbox } = scope;
  const { url, depth, isCaptured } = task;
  const { isFresh } = retries;
  // An answer of 304 would leave the WARC file without the page.
  const validators = scope.settings.capture && !isCaptured ? undefined : task.validators;
  const keepsFile = template.results ? undefined : hasText;
  let page = await session.visit({ url, validators, isFresh, keepsFile, purpose: { kind: 'crawled', settings: [] } });
  while (reader.crawled(page).text === '') {
    const later = await session.waitForChange(page, 'brief');
    if (!later) break;
    page = later;
  }
  if (isSignedOut(page, template.login) && asksForPassword(page.dom)) throw new StaleSessionError(SIGNED_OUT);
  const { rows, ...content } = reader.crawled(page);
  checkOwnRequests(scope, page, Boolean(content.text));
  const mayBeNotice = page.status === 200 && !page.file && (content.text ?? '').length <= LONGEST_NOTICE;
  const notice = mayBeNotice ? noticeIn(page.dom) : undefined;
  if (notice) retries.raise([{ check: 'notice', message: `${url} shows a notice`, ifRepeated: 'accept' }]);
  if (content.text === null && !page.file)
    outbox.warnings.push(`${page.dom.url} is served as HTML but holds binary data, so it has no text`);
  if (depth === 0 && content.links.length === 0) explainDeadEnd(scope, page);
  if (page.file && keepsFile) content.text = await fileText(scope, page.file);
  notePage(scope, 0, page);
  if (template.results)
    await new RecordCollector(scope).take(
      rows.map((row, at) => ({ row, at })),
      page,
    );
  const source = template.results ? undefined : archiveCrawled(scope, page, url);
  const head = { url: page.dom.url, status: page.status, contentType: mediaType(page) };
  const mayLeadOn = scope.formCrawler && content.searchForms > 0 && page.status < 300 && !asksNotToFollow(page);
  const forms = mayLeadOn ? await scope.formCrawler?.formsOn(page.dom) : undefined;
  return { kind: 'page', ...head, ...content, notice, forms, validators: validatorsOf(page) ?? {}, source };
}

/** Fetches one address of a link crawl. */
export async function harvestPage(scope: TaskScope, task: PageTask): Promise<PageFinding> {
  const { template, gate } = scope;
  const { url } = task;
  const retries = new Retries(scope, { isWholeTask: true });
  return retries
    .run(() => readPage(scope, task, retries))
    .catch(async (error: unknown) => {
      const origin = silentOrigin(error);
      if (origin && (await gate.isDeadOrigin(origin, scope.route)))
        return { ...deadLink(url, NO_ANSWER), unreachable: { origin, reason: messageOf(error) } };
      if (!(error instanceof RetryableError) || error.status !== 403) throw error;
      // One forbidden page among others is a dead link. A forbidden way in is the site's answer.
      const starts = template.start.map((start) => new URL(start));
      const [onlyStart, ...others] = starts.filter(({ hostname }) => hostname === new URL(url).hostname);
      if (onlyStart?.href === new URL(url).href && others.length === 0) {
        throw await gate.block(url, `${error.message}, each time that it was asked`);
      }
      return deadLink(url, 403);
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
