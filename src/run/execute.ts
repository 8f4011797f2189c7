import { join } from 'node:path';
import { formCrawlerFor } from '../draft/crawl/form-crawler.js';
import type { HostLimits } from '../gate/host-limits.js';
import { KeptPauses } from '../gate/kept-pauses.js';
import type { HarvestSettings } from '../model/settings.js';
import type { TaskRunner } from '../harvest/contract.js';
import { Harvester } from '../harvest/harvester.js';
import { describeError } from '../model/errors.js';
import { UsageError } from '../model/halt.js';
import type { Summary } from '../model/summary.js';
import { changesShape } from '../output/history-tables.js';
import { tableOf } from '../output/table.js';
import { checkDatabases } from '../output/targets.js';
import { partForBrowser } from '../session/http/http-session.js';
import { openForRun } from '../store/database.js';
import { setAside } from '../store/runs.js';
import { stateFolder } from '../store/scope.js';
import { Secrets } from '../template/secrets.js';
import type { Template } from '../template/template.js';
import { Carrier } from './carrier.js';
import { Coordinator } from './coordinator.js';
import { readingOf } from './edits.js';
import { blankSummary } from './summary.js';
import { finish } from './finish.js';
import { claimState } from './name-clash.js';
import { runOffline } from './offline.js';
import type { Observer, RunOptions } from './options.js';
import type { Prepared } from './prepare.js';
import { begin, resumeOrBegin, type RunState } from './run-state.js';
import { summaryWithoutGaps } from './standing.js';

export const SIGN_IN_FILE = 'sign-in.json';

/** What the runs of one command share. */
export interface Shared {
  hostLimits: HostLimits;
  askedHosts: Set<string>;
  /** The time at which they pause. */
  pauseAt?: number;
}

export type StartRunner = (
  runState: RunState,
  carrier: Carrier,
  shared: Shared,
  observer: Observer,
) => Promise<TaskRunner>;

/** A run under `--limit` should not page ahead of its records, and a watched one should show them in their order. */
function runsTasksSideBySide({ login, pace }: Template, { limit, headed, queue }: RunOptions): boolean {
  if (limit !== undefined || headed || (login && !login.parallel)) return false;
  return pace.concurrency > 1 || queue !== undefined;
}

function checkWithoutBrowser(template: Template, { headed, trace }: RunOptions): void {
  const part = partForBrowser(template) ?? (headed ? '--headed' : undefined) ?? (trace ? '--trace' : undefined);
  if (part) throw new UsageError(`${template.file ?? template.name}  ${part} needs a browser. Leave out --engine http`);
}

/** Checks that a run can have its runner, which needs no request, and gives what starts it. */
export async function runnerFor(prepared: Prepared, options: RunOptions): Promise<StartRunner> {
  const { template: whole, hooks, filesDir, capture } = prepared;
  if (options.engine === 'http') checkWithoutBrowser(whole, options);
  const folder = stateFolder(whole, options.state);
  const template: Template = {
    ...whole,
    tables: {},
    output: [],
    changes: undefined,
    pace: { ...whole.pace, shards: options.shard?.count },
  };
  const settingsFor = ({ run }: RunState): HarvestSettings => ({
    engine: run.browserOnly && options.engine !== 'http' ? 'browser' : (options.engine ?? 'auto'),
    filesDir,
    capture,
    defersRecords: runsTasksSideBySide(template, options),
    headed: options.headed ?? false,
    slowMoMs: options.slowMoMs ?? 0,
    traceDir: options.trace ? join(folder, 'traces') : undefined,
    signInFile: options.queue ? undefined : join(folder, SIGN_IN_FILE),
  });
  const { queue } = options;
  if (queue) {
    const { QueueRunner, checkForQueue } = await import('../fleet/queue-runner.js');
    checkForQueue(template, options);
    return (runState, carrier, { askedHosts }, observer) =>
      QueueRunner.start(queue, template, settingsFor(runState), { ...runState, carrier }, observer, askedHosts);
  }
  const secrets = new Secrets(template, options.env ?? process.env);
  return async (runState, _carrier, { hostLimits }, observer) =>
    new Harvester({
      secrets,
      hooks,
      formCrawler: formCrawlerFor(template),
      settings: settingsFor(runState),
      stored: { archive: runState.archive, fields: readingOf(whole).fields },
      hostLimits: await new KeptPauses(folder).around(hostLimits, (message) => observer.notice(message)),
      notify: (message) => observer.notice(message),
    });
}

const GOT_NO_FURTHER =
  'This job got no further than the last. An unfinished query starts again at its first page, so give --for the time to read its list, or add a split';

/** Works on a run until it ends or stops. Gives no summary, but the reason, if the run has to start over in the browser. */
async function work(
  state: RunState,
  prepared: Prepared,
  startRunner: StartRunner,
  { options, observer, shared }: { options: RunOptions; observer: Observer; shared: Shared },
): Promise<Summary | { disproof: string }> {
  const { source, run, isResumed, gathered, ledger } = state;
  const doneSoFar = (): string => `${gathered.count} ${ledger.queries}`;
  const doneBefore = doneSoFar();
  const requestsBefore = run.traffic.requests;
  const carrier = new Carrier(state, prepared);
  const runner = await startRunner(state, carrier, shared, observer);
  const { pauseAt } = shared;
  const stop = await new Coordinator({ state, prepared, runner, carrier, options, observer, pauseAt }).work();
  const closed = runner.close();
  try {
    if (stop?.status === 'disproved') return { disproof: stop.reason! };
    const account = source.account();
    const hadTurn = isResumed && run.traffic.requests > requestsBefore;
    const isStuck = stop?.status === 'paused' && hadTurn && doneSoFar() === doneBefore;
    return await finish(state, prepared, options, {
      stop,
      account: isStuck ? { ...account, warnings: [GOT_NO_FURTHER, ...account.warnings] } : account,
      ...source.outlook(),
      shortCuts: run.browserOnly ? { all: `browser: ${run.browserOnly}` } : runner.shortCuts(),
      isResumed,
    });
  } finally {
    await closed;
  }
}

/**
 * Runs one template to its summary. Every fault ends up in the summary, except a UsageError, which comes before any
 * request. With no `startRunner`, the run is offline.
 */
export async function execute(
  prepared: Prepared,
  startRunner: StartRunner | undefined,
  options: RunOptions,
  observer: Observer,
  shared: Shared,
): Promise<Summary> {
  const startedAt = Date.now();
  const folder = stateFolder(prepared.template, options.state);
  let opened: ReturnType<typeof openForRun> | undefined;
  let state: RunState | undefined;
  try {
    // A shard or a taste of the site leaves the template's own outputs alone.
    const writesOutputs = options.out !== undefined || !(options.shard || options.limit);
    const noRecords = tableOf(prepared.template, () => []);
    if (writesOutputs) await checkDatabases(noRecords, prepared.targets);
    if (!options.shard) await checkDatabases(changesShape(prepared.template), prepared.changeTargets);
    opened = openForRun(folder);
    const { db } = opened;
    claimState(folder, prepared.template);
    if (!startRunner) return await runOffline(db, prepared, options, observer);
    const standing = options.retry && summaryWithoutGaps(db, prepared, options);
    if (standing) observer.notice('The last run has no gap, so nothing is asked.');
    if (standing) return standing;
    state = await resumeOrBegin(db, prepared, options, (message) => observer.notice(message));
    for (;;) {
      observer.storing?.(folder, state.run.id);
      const ending = await work(state, prepared, startRunner, { options, observer, shared });
      if (!('disproof' in ending)) return ending;
      const browserOnly = `a spot check caught a short cut out (${ending.disproof}), so every page is read again in the browser`;
      observer.notice(`Starting a new run in place of the unfinished one: ${browserOnly}.`);
      setAside(db, state.run.id);
      state = begin(db, prepared, options, { browserOnly, today: state.run.today });
    }
  } catch (error) {
    if (error instanceof UsageError && !state) throw error;
    const soFar = state && { records: state.gathered.count, queries: state.ledger.queries, ...state.run.traffic };
    const blank = { ...blankSummary(prepared, startedAt), ...soFar };
    return options.signal?.aborted ? { ...blank, status: 'interrupted' } : { ...blank, reason: describeError(error) };
  } finally {
    opened?.close();
  }
}
