import { join } from 'node:path';
import type { HostLimits } from '../gate/host-limits.js';
import { KeptPauses } from '../gate/kept-pauses.js';
import type { HarvestSettings } from '../model/settings.js';
import type { TaskRunner } from '../harvest/contract.js';
import { Harvester } from '../harvest/harvester.js';
import { describeError } from '../model/errors.js';
import { UsageError } from '../model/halt.js';
import type { Summary } from '../model/summary.js';
import { tableOf } from '../output/table.js';
import { checkDatabases } from '../output/targets.js';
import { partForBrowser } from '../session/http/http-session.js';
import { openForRun } from '../store/database.js';
import { stateFolder } from '../store/scope.js';
import { Secrets } from '../template/secrets.js';
import type { Template } from '../template/template.js';
import { Coordinator } from './coordinator.js';
import { blankSummary, finish } from './finish.js';
import type { Observer, RunOptions } from './options.js';
import type { Prepared } from './prepare.js';
import { resumeOrBegin, type RunState } from './run-state.js';

export const SIGN_IN_FILE = 'sign-in.json';

/** What the runs of one command share. */
export interface Shared {
  hostLimits: HostLimits;
  askedHosts: Set<string>;
}

export type StartRunner = (runState: RunState, shared: Shared, observer: Observer) => Promise<TaskRunner>;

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
    return (runState, { askedHosts }, observer) =>
      QueueRunner.start(queue, template, settingsFor(runState), runState, observer, askedHosts);
  }
  const secrets = new Secrets(template, options.env ?? process.env);
  return async (runState, { hostLimits }, observer) =>
    new Harvester({
      secrets,
      hooks,
      settings: settingsFor(runState),
      hostLimits: await new KeptPauses(folder).around(hostLimits, (message) => observer.notice(message)),
      notify: (message) => observer.notice(message),
    });
}

/** Runs one template to its summary. Every fault ends up in the summary, so this does not reject. */
export async function execute(
  prepared: Prepared,
  startRunner: StartRunner,
  options: RunOptions,
  observer: Observer,
  shared: Shared,
): Promise<Summary> {
  const startedAt = Date.now();
  const folder = stateFolder(prepared.template, options.state);
  let state: ReturnType<typeof openForRun> | undefined;
  let runState: RunState | undefined;
  try {
    // A shard or a taste of the site leaves the template's own outputs alone.
    const writesOutputs = options.out !== undefined || !(options.shard || options.limit);
    if (writesOutputs)
      await checkDatabases(
        tableOf(prepared.template, () => []),
        prepared.targets,
      );
    state = openForRun(folder);
    for (let browserOnly: string | undefined; ;) {
      runState = resumeOrBegin(state.db, prepared, options, (message) => observer.notice(message), browserOnly);
      observer.storing?.(folder, runState.run.id);
      const runner = await startRunner(runState, shared, observer);
      const stop = await new Coordinator(runState, prepared, runner, options, observer).work();
      const closed = runner.close();
      try {
        if (stop?.status === 'disproved') {
          browserOnly = `a spot check caught a short cut out (${stop.reason}), so everything is read again in the browser`;
          continue;
        }
        const { source, run, isResumed } = runState;
        const shortCuts = run.browserOnly ? { all: `browser: ${run.browserOnly}` } : runner.shortCuts();
        return await finish(runState, prepared, options, {
          stop,
          account: source.account(),
          ...source.outlook(),
          shortCuts,
          isResumed,
        });
      } finally {
        await closed;
      }
    }
  } catch (error) {
    const soFar = runState && {
      records: runState.gathered.count,
      queries: runState.ledger.queries,
      ...runState.run.traffic,
    };
    return { ...blankSummary(prepared, startedAt), ...soFar, reason: describeError(error) };
  } finally {
    state?.close();
  }
}
