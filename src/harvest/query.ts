import { suggestRepairs } from '../detect/lists/repair.js';
import type { Row } from '../read/rows.js';
import { NonRetryableError, RetryableError } from '../model/errors.js';
import type { QueryFinding, Total } from '../model/finding.js';
import type { QueryTask } from '../model/task.js';
import { showsCaptcha } from '../session/refusal.js';
import { Gathering } from './gathering.js';
import type { Job } from './job.js';
import { ResultList } from './list.js';
import type { ResultPage } from './outcome.js';
import { persist } from './persist.js';

/** A list whose order shifts is read at most this often before it is split or given up. */
const MOST_READINGS = 4;
/** No site that means well has more pages for one query. */
const MOST_PAGES = 100_000;

/** One pass through a query's pages. */
interface Pass {
  keys: string[];
  total: Total | null;
  pages: number;
  isCapped: boolean;
  pagedToEnd: boolean;
  /** A record came again on a later page, or twice on one. */
  hasRepeats: boolean;
  /** It ended on a page with no rows, where a pager had led. */
  endedBlank?: ResultPage;
}

/** Reads one query until its count is met, or until it is plain why it cannot be. */
export class Query {
  readonly #job: Job;
  readonly #task: QueryTask;
  readonly #list: ResultList;
  readonly #gathering: Gathering;

  constructor(job: Job, task: QueryTask) {
    this.#job = job;
    this.#task = task;
    const settings = job.secrets.reveal(task.settings);
    this.#list = new ResultList(job, job.secrets.reveal(task.start), settings);
    this.#gathering = new Gathering(job, settings, this.#list);
  }

  async read(): Promise<QueryFinding> {
    const passes: Pass[] = [];
    for (;;) {
      const known = this.#gathering.seen.size;
      const pass = await persist(
        this.#job,
        (careful) => this.#pass(careful || passes.length > 0),
        () => this.#gathering.seen.size,
      );
      const end = this.#judge(
        pass,
        passes.at(-1),
        this.#gathering.seen.size > known && passes.length + 1 < MOST_READINGS,
      );
      passes.push(pass);
      if (!end) continue;
      const { sightings, seen } = this.#gathering;
      const rows = Math.max(...passes.map(({ keys }) => keys.length));
      return {
        kind: 'query',
        end,
        total: pass.total,
        rows,
        pages: pass.pages,
        pagedToEnd: pass.pagedToEnd,
        seen: sightings,
        distinct: seen.size,
      };
    }
  }

  /** How the query ends, or nothing if it should be read again. */
  #judge(pass: Pass, previous: Pass | undefined, mayGoOn: boolean): QueryFinding['end'] | undefined {
    const { keys, total, isCapped, hasRepeats, endedBlank } = pass;
    const { doubts, template } = this.#job;
    if (isCapped) return 'capped';
    const distinct = this.#gathering.seen.size;
    const isAlike = previous !== undefined && previous.keys.join('\n') === keys.join('\n');
    const least = total?.precision === 'exact' ? total.count : total?.precision === 'over' ? total.count + 1 : 0;
    const hasKeys = template.results!.key.length > 0;
    if (total?.precision === 'exact' && distinct >= least && (hasKeys || !hasRepeats)) return 'whole';
    const isShort =
      keys.length < least || (hasRepeats && hasKeys && total?.precision === 'exact' && keys.length > least);
    const isKnownEnd = doubts.endsEmpty && endedBlank?.outcome.kind === 'empty';
    if (
      !isShort &&
      !hasRepeats &&
      (!endedBlank || isKnownEnd) &&
      (!previous?.hasRepeats || least > 0 || distinct === keys.length)
    )
      return 'whole';
    if (!previous) return undefined;
    if (keys.length < least && keys.length === previous.keys.length) return 'short';
    if (!isAlike) return mayGoOn ? undefined : isShort && !hasRepeats ? 'short' : 'unstable';
    if (isShort) return 'short';
    if (endedBlank && endedBlank.outcome.kind !== 'empty')
      throw new NonRetryableError(`page ${pass.pages + 1} shows neither rows nor \`empty\``);
    doubts.endsEmpty ||= endedBlank !== undefined;
    return 'whole';
  }

  async #pass(careful: boolean): Promise<Pass> {
    const [list, gathering] = [this.#list, this.#gathering];
    const { template, pending } = this.#job;
    const cap = this.#task.cap ?? template.results!.cap ?? Number.POSITIVE_INFINITY;
    const pass: Pass = { keys: [], total: null, pages: 0, isCapped: false, pagedToEnd: true, hasRepeats: false };
    gathering.beginReading();
    let page: ResultPage | undefined = await list.open(careful);
    if (page.outcome.kind === 'unknown') throw await this.#unknown(page);
    if (page.outcome.kind === 'single hit') {
      return {
        ...pass,
        keys: [await gathering.takeSingleHit(page.outcome.level, page.view)],
        total: { count: 1, precision: 'exact' },
        pages: 1,
      };
    }

    const signatures = new Set<string>();
    const counts = new Map<string, number>();
    const distinct = new Set<string>();
    for (; page; page = await list.turn()) {
      const isMet = pass.total?.precision === 'exact' && pass.keys.length >= pass.total.count;
      // Past its last page a pager may lead back to the start, or to another list altogether.
      if (signatures.has(list.signature(page)) || (isMet && page.total?.count !== pass.total?.count)) break;
      if (pass.pages > 0 && page.rows.length === 0 && page.outcome.kind !== 'capped') {
        const wasAsked = page.view.exchanges.length > 0 || template.results!.response === undefined;
        return { ...pass, endedBlank: wasAsked ? page : undefined };
      }
      if (!list.hasGrown) signatures.add(list.signature(page));
      const { fresh, hasRepeats } = this.#freshRows(page, counts);
      if (pass.pages > 0 && fresh.length === 0 && page.outcome.kind !== 'capped') break;
      for (const key of await gathering.take(fresh, page.view)) {
        pass.keys.push(key);
        distinct.add(key);
      }
      pass.pages++;
      pass.total = page.total ?? pass.total;
      pass.hasRepeats ||= hasRepeats || distinct.size < pass.keys.length;
      const { count = 0, precision } = pass.total ?? {};
      const isOverCap = precision === 'exact' ? count > cap : precision === 'over' && count >= cap;
      pass.isCapped ||= page.outcome.kind === 'capped' || isOverCap || pass.keys.length >= cap;
      if (page.rows.length === 0 || (precision === 'exact' && distinct.size === count)) break;
      if (pass.isCapped && this.#task.whenCapped === 'stop')
        return { ...pass, pagedToEnd: pass.keys.length >= cap || template.pages.kind === 'none' };
      if (pass.pages >= MOST_PAGES) throw new NonRetryableError(`the pager has not ended after ${MOST_PAGES} pages`);
      if (template.pages.kind !== 'none') await gathering.assembly.comeBack();
    }
    if (template.results!.total && !pass.total && pass.keys.length > 0)
      pending.warnings.push('`total` matches nothing on some pages with rows');
    return pass;
  }

  /** The rows that are new on a page. A list that grows shows the earlier ones again, and those are no repeats. */
  #freshRows({ rows }: ResultPage, counts: Map<string, number>): { fresh: [number, Row][]; hasRepeats: boolean } {
    const here = new Map<string, number>();
    const isKeyless = this.#job.template.results!.key.length === 0;
    let hasRepeats = false;
    const fresh = [...rows.entries()].filter(([, row]) => {
      const id = this.#list.identify(row);
      here.set(id, (here.get(id) ?? 0) + 1);
      hasRepeats ||= isKeyless && !this.#list.hasGrown && counts.has(id);
      return !this.#list.hasGrown || here.get(id)! > (counts.get(id) ?? 0);
    });
    for (const [id, count] of here) counts.set(id, Math.max(count, counts.get(id) ?? 0));
    return { fresh, hasRepeats };
  }

  async #unknown({ view: { page, status } }: ResultPage): Promise<Error> {
    const { gate, template } = this.#job;
    const results = template.results!;
    if (showsCaptcha(page))
      return gate.block(page.url, `${page.url} shows a CAPTCHA and no results. deepcrawl solves none`);
    const sought = results.response
      ? `no response from ${results.response} has rows at ${results.rows}`
      : `\`rows\` (${results.rows}) matches no record`;
    const sign = results.empty ? `\`empty\` (${results.empty}) does not show` : 'the template has no `empty` sign';
    const said = page.dialogs.map((dialog) => `The page said: ${dialog.slice(0, 200)}`);
    const lines = [
      `${status >= 400 ? `${page.url} answered ${status}: ` : ''}${sought}, and ${sign}`,
      ...said,
      ...(results.response ? [] : suggestRepairs(page, results)),
    ];
    return new RetryableError(lines.join('\n  '), { url: page.url, status });
  }
}
