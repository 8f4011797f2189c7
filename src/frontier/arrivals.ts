import type { CrawlFormFinding, Finding, PageFinding, SitemapFinding } from '../model/finding.js';
import type { HarvestedRecord } from '../model/record.js';
import type { CrawlBounds } from './bounds.js';
import type { FormProgress } from './forms.js';
import type { PageHistory, PageCopy } from './history.js';
import { canonical } from './identity.js';
import type { Intake } from './intake.js';
import { pageRecord } from './page-record.js';
import type { QueueEntry, Queue } from './queue.js';
import type { Ranking } from './ranking.js';
import type { Turns } from './turns.js';

const MAX_SITEMAP_NESTING = 5;

export interface ArrivalsParts {
  bounds: CrawlBounds;
  queue: Queue;
  history: PageHistory;
  ranking: Ranking;
  intake: Intake;
  forms: FormProgress;
  turns: Turns;
}

/** Takes in what a task found: stores the page, queues its links and makes its record. */
export class Arrivals {
  readonly #parts: ArrivalsParts;

  constructor(parts: ArrivalsParts) {
    this.#parts = parts;
  }

  take(entry: QueueEntry, finding: Finding): HarvestedRecord | undefined {
    const { queue } = this.#parts;
    if (finding.kind === 'page') return this.#takePage(entry, finding);
    if (finding.kind === 'sitemap') this.#takeSitemap(entry, finding);
    if (finding.kind === 'form') this.#takeFormStep(entry, finding);
    if (finding.kind === 'failed') queue.setState(entry.id, 'failed', { problem: finding.reason });
    if (finding.kind === 'skipped') {
      queue.setState(entry.id, 'skipped', entry.lane === 'start' ? { problem: finding.reason } : {});
    }
    return undefined;
  }

  #takeFormStep(entry: QueueEntry, finding: CrawlFormFinding): void {
    const { queue, ranking, intake, forms, turns } = this.#parts;
    const ending = forms.step(entry, finding);
    queue.setState(entry.id, ending ? 'done' : 'waiting', ending?.kind === 'failed' ? { problem: ending.note } : {});
    if (!ending) turns.wake(entry);
    const links = intake.tidy('', finding.links);
    intake.follow(entry, ranking.visit(entry, { title: null, text: null, links }));
  }

  #takeSitemap(entry: QueueEntry, { pages, sitemaps }: SitemapFinding): void {
    const { bounds, queue, ranking, intake } = this.#parts;
    const tooDeep = sitemaps.length > 0 && entry.depth >= MAX_SITEMAP_NESTING;
    const problem = `sitemap indexes are nested more than ${MAX_SITEMAP_NESTING} deep`;
    queue.setState(entry.id, 'done', tooDeep ? { problem } : {});
    for (const url of tooDeep ? [] : sitemaps.flatMap((address) => canonical(address) ?? [])) {
      if (bounds.hasHost(url)) intake.add('sitemap', url, 'sitemap', entry.depth + 1);
      else queue.warn(`The sitemaps on ${url.hostname} were not read. To read them, add that name to hosts.`);
    }
    const listed = pages.map((url, block) => ({ url, text: '', context: '', block }));
    const links = intake.tidy('', listed);
    intake.follow(entry, ranking.visit({ ...entry, depth: 0 }, { title: null, text: null, links }));
  }

  #takePage(asked: QueueEntry, finding: PageFinding): HarvestedRecord | undefined {
    const { bounds, queue, ranking, intake } = this.#parts;
    if (finding.unreachable && !this.#isDeadLink(asked, finding.unreachable)) return undefined;
    if (this.#isOutage(asked, finding)) return undefined;
    const url = canonical(finding.url) ?? new URL(asked.url);
    const entry = url.href === asked.url ? asked : this.#land(asked, url);
    const page = entry && this.#keep(entry, finding);
    if (!entry || !page) return undefined;

    const visit = ranking.visit(entry, page);
    // Every shard reads the examples, for the topic, and one of them keeps the record.
    const isOwn = entry.lane !== 'example' || !bounds.isOthers(url);
    const givesRecord = isOwn && !ranking.drops(visit);
    const isDeadEnd = entry.lane === 'start' && page.status >= 400 && bounds.starts.length === 1;
    queue.setState(entry.id, 'done', {
      status: page.status,
      relevance: visit.relevance,
      ...(givesRecord && { recordDepth: entry.depth }),
      ...(isDeadEnd && { problem: `the start page answered ${page.status}` }),
    });
    intake.follow(entry, visit, page.forms);
    return givesRecord ? pageRecord({ ...entry, duplicateOf: null }, page, ranking.stated(visit)) : undefined;
  }

  /** An address that takes no connection is a gap if the template names it, or if its origin has answered before. */
  #isDeadLink(entry: QueueEntry, { origin, reason }: NonNullable<PageFinding['unreachable']>): boolean {
    const { queue, history } = this.#parts;
    const isDead = entry.depth > 0 && !history.hasAnswered(origin);
    if (isDead) queue.warn(`Links to ${origin} are dead: it takes no connection, although the site answers.`);
    else queue.setState(entry.id, 'failed', { problem: reason });
    return isDead;
  }

  /** A notice with no links is a gap where it stands in place of a file, or of a page that led on. */
  #isOutage(entry: QueueEntry, { notice, links }: PageFinding): boolean {
    if (notice === undefined || links.length > 0) return false;
    const { queue, history } = this.#parts;
    const stored = history.page(entry.url);
    const wasMore =
      stored && stored.status < 400 && (stored.links.length > 0 || !/html/.test(stored.contentType ?? 'html'));
    if (wasMore) queue.setState(entry.id, 'failed', { problem: `it shows a notice: "${notice}"` });
    else queue.warn(`${entry.url} may be a notice in place of the page: "${notice}"`);
    return Boolean(wasMore);
  }

  /** The entry of the address where a redirect ended; none if it is out of bounds or already read. */
  #land(asked: QueueEntry, url: URL): QueueEntry | undefined {
    const { queue, history, intake } = this.#parts;
    const landing = intake.add('page', url, asked.lane === 'known' ? 'link' : asked.lane, asked.depth, asked);
    queue.setState(asked.id, 'moved');
    queue.setTargets(asked.id, [landing.id]);
    history.saveRedirect(asked.url, url.href);
    if (landing.state === 'done') return undefined;
    if (Math.min(asked.depth, landing.depth) === 0 || intake.allows(url)) return queue.get(landing.id);
    queue.setState(landing.id, 'skipped');
    return undefined;
  }

  /** Stores what was fetched, and gives the page as it now stands. */
  #keep(entry: QueueEntry, finding: PageFinding): PageCopy | undefined {
    const { queue, history, ranking, intake } = this.#parts;
    if (finding.status === 304) {
      const stored = history.page(entry.url);
      if (stored && stored.status < 300) {
        history.confirm(entry.url);
        return stored;
      }
      queue.setState(entry.id, 'failed', { problem: 'the site answered 304, but no copy is stored' });
      return undefined;
    }
    let links = finding.status < 300 ? intake.tidy(entry.url, finding.links) : [];
    // Only a topic reads the words of a link, and they would take more room than the pages do.
    if (!ranking.hasTopic) links = links.map((link) => ({ ...link, text: '', context: '' }));
    const page = { ...finding, links };
    history.save(entry.url, page, finding.validators);
    return page;
  }
}
