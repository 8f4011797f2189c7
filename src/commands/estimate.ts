import { KeptPauses } from '../gate/kept-pauses.js';
import { counted } from '../model/figures.js';
import { SIGN_IN_FILE } from '../run/execute.js';
import type { RunOptions, TemplateInput } from '../run/options.js';
import { prepare, todayIn } from '../run/prepare.js';
import { stateFolder } from '../store/scope.js';
import { Secrets } from '../template/secrets.js';
import type { Template } from '../template/template.js';
import { FREE, requestsOf, usualCost, weighted, type Cost } from './estimate/cost.js';
import { Meter } from './estimate/meter.js';
import { Sampler } from './estimate/sampler.js';
import { Surveyor } from './estimate/survey.js';

/** The third record is also read in a new session, to see whether its addresses work there. */
const UNUSUAL_RECORDS = 3;
/** So few queries are not worth timing further. */
const FEW_QUERIES = 3;
/** Timings within this factor of the pace are put down to it. */
const PACED_SLACK = 1.1;

/** What a first run of a template would cost. */
export interface Estimate {
  records: number;
  requests: number;
  seconds: number;
  /** Set where the site does not tell its size, so that the figures are only a bound. */
  bound?: 'lower' | 'upper';
  /** What the figures rest on, in sentences. */
  basis: string[];
}

/** A run's work, and how long it would take if no pace held it back. */
interface Work extends Pick<Estimate, 'records' | 'bound' | 'basis'> {
  cost: Cost;
  unpacedSeconds: number;
}

const rounded = (number: number): number => Number(number.toPrecision(2));

/** A page for each start address at least, and `maxPages` at most. */
async function crawlWork({ start, crawl, pace }: Template, sampler: Sampler): Promise<Work> {
  await sampler.page(start[0]!);
  // The first request has also paid for robots.txt and the browser's start.
  const page = await sampler.page(start.at(-1)!);
  const maxPages = crawl?.maxPages;
  const records = maxPages ?? start.length;
  const cost = weighted([[records, page]]);
  const basis = [
    maxPages === undefined
      ? 'A link crawl cannot tell how many pages it will find. With `maxPages`, it can say what they cost at most.'
      : 'A link crawl may find fewer pages than `maxPages`. Each is taken for one record, and to cost what the start page does.',
  ];
  return { records, cost, unpacedSeconds: cost.seconds / pace.concurrency, basis, bound: maxPages ? 'upper' : 'lower' };
}

async function formWork(template: Template, sampler: Sampler): Promise<Work> {
  const survey = await new Surveyor(template, todayIn(template), sampler).survey();
  if (survey.queries > FEW_QUERIES) await sampler.timeQueries();
  const { opening = FREE, listings, queries, pages, recordsInList, recordsAlone } = sampler.costs;
  const usual = (costs: Cost[]): Cost => (costs.length > 0 ? usualCost(costs) : opening);
  const isOpenedByListing = survey.listings > 0;
  const lists = weighted([
    [survey.listings - Number(isOpenedByListing), usual(listings)],
    [survey.queries - Number(!isOpenedByListing), usual(queries)],
    [survey.laterPages, usualCost(pages)],
  ]);
  const areRecordsAlone = recordsAlone.length > 0;
  const inList = recordsInList.length > UNUSUAL_RECORDS ? recordsInList.slice(UNUSUAL_RECORDS) : recordsInList;
  const record = usualCost(areRecordsAlone ? recordsAlone : inList);
  const records = requestsOf(record) > 0 ? weighted([[survey.records, record]]) : FREE;

  // A query's pages come one after another, and so do records that need their list's session.
  const { concurrency } = template.pace;
  const listLanes = Math.max(1, Math.min(concurrency, survey.queries));
  const sideBySide = Math.max(lists.seconds / listLanes, (lists.seconds + records.seconds) / concurrency);
  const busySeconds = areRecordsAlone ? sideBySide : (lists.seconds + records.seconds) / listLanes;

  const read = recordsInList.length + recordsAlone.length;
  const pageCount = counted(Math.round(survey.queries + survey.laterPages), 'page');
  const basis = [
    ...survey.basis,
    `The lists take ${counted(Math.round(survey.queries), 'query', 'queries')} and ${pageCount}.`,
  ];
  if (records !== FREE)
    basis.push(
      `Details and files take ${counted(rounded(requestsOf(record)), 'request')} a record, going by ${counted(read, 'record')}.`,
    );
  return {
    records: survey.records,
    cost: weighted([opening, lists, records].map((cost) => [1, cost])),
    unpacedSeconds: opening.seconds + busySeconds,
    bound: survey.isLowerBound ? 'lower' : undefined,
    basis,
  };
}

/** How long the work takes, and a sentence on what holds it back. */
function timeFor({ cost, unpacedSeconds }: Work, { pace }: Template, meter: Meter): { seconds: number; limit: string } {
  const hosts = Object.entries(cost.requests).map(([host, requests]) => {
    const interval = meter.intervalSeconds(host);
    return { host, interval, seconds: requests * interval };
  });
  const [slowest] = hosts.sort((a, b) => b.seconds - a.seconds);
  // The sample was paced too, so its steps may look a little slower than the pace without being so.
  if (!slowest || unpacedSeconds > slowest.seconds * PACED_SLACK) {
    const limit = `The time is set by how fast the site answered just now, at a concurrency of ${pace.concurrency}.`;
    return { seconds: unpacedSeconds, limit };
  }
  const isOwnPace = slowest.interval * 1000 <= pace.intervalMs * (pace.shards ?? 1) * PACED_SLACK;
  const cause = isOwnPace ? 'the pace' : `what ${slowest.host} allows (its Crawl-delay, or signs of strain)`;
  return {
    seconds: slowest.seconds,
    limit: `The time is set by ${cause}: a request every ${rounded(slowest.interval)} s.`,
  };
}

/** Says from a few requests what a first run would cost. It stores nothing. */
export async function estimate(input: TemplateInput, options: RunOptions): Promise<Estimate> {
  const { template, hooks, filesDir } = await prepare(input, { ...options, out: [], changes: [] });
  const folder = stateFolder(template, options.state);
  const meter = new Meter();
  const harvesting = {
    secrets: new Secrets({ ...template, output: [], changes: undefined }, options.env ?? process.env),
    hooks,
    hostLimits: await new KeptPauses(folder).around(meter),
    settings: {
      engine: options.engine ?? 'auto',
      filesDir,
      capture: false,
      defersRecords: true,
      headed: options.headed ?? false,
      slowMoMs: options.slowMoMs ?? 0,
      signInFile: `${folder}/${SIGN_IN_FILE}`,
    },
  };
  const sampler = new Sampler(harvesting, meter, options.signal);
  const work = await (template.crawl ? crawlWork : formWork)(template, sampler).finally(() => sampler.close());
  const { seconds, limit } = timeFor(work, template, meter);
  return {
    records: Math.round(work.records),
    requests: Math.round(requestsOf(work.cost)),
    seconds: Math.round(seconds),
    ...(work.bound && { bound: work.bound }),
    basis: [...work.basis, limit, `The estimate itself took ${counted(meter.requests, 'request')}.`],
  };
}
