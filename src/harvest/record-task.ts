import { hash } from 'node:crypto';
import { NonRetryableError, ProxyError, RetryableError, StaleSessionError } from '../model/errors.js';
import type { RecordFinding } from '../model/finding.js';
import type { HarvestedRecord } from '../model/record.js';
import type { EarlierCopy } from '../model/sources.js';
import type { QueryTask, RecordTask, RowData } from '../model/task.js';
import { isBlank } from '../read/fields.js';
import { isSameRow } from '../read/same-row.js';
import { hasDownload } from '../template/template.js';
import { finishRecord, isKept, type TakenKeys } from './finish-record.js';
import { Outbox } from './outbox.js';
import { rowAlone, type AssembledRecord, type RecordOrigin } from './record.js';
import { Retries } from './retry.js';
import type { TaskScope } from './scope.js';
import { fetchRecord, type FetchStart } from './site-parts.js';

export function recordTaskOf(
  { id: parent, start, settings }: Pick<QueryTask, 'id' | 'start' | 'settings'>,
  own: Pick<RecordTask, 'rowId' | 'row' | 'list' | 'comparable'>,
): RecordTask {
  const id = `record ${own.rowId} ${hash('md5', parent + JSON.stringify(own.row.fields), 'base64')}`;
  return { kind: 'record', id, parent, start, settings, ...own };
}

/** What may be done with a row's earlier copy. That of a row which has changed is only good for asking whether it holds. */
export function useOf(scope: TaskScope, row: RowData, earlier: EarlierCopy | undefined): EarlierCopy['use'] {
  const { template, secrets } = scope;
  const before = earlier?.sources.row;
  if (!before || earlier.use === 'fetch') return 'fetch';
  return isSameRow(before, secrets.redact(row), template.results!) ? earlier.use : 'fetch';
}

/** Finishes a record that was fetched from this start. */
export function finishFetched(
  scope: TaskScope,
  assembled: AssembledRecord,
  { row, rowId, isSample, earlier }: FetchStart,
  origin: RecordOrigin,
  taken?: TakenKeys,
): HarvestedRecord {
  const hasParts = assembled.details.length > 0 || Object.values(scope.template.results!.fields).some(hasDownload);
  // A sample leaves the files as old as they were.
  const fetchedAt = isSample ? earlier?.fetchedAt : new Date().toISOString();
  const record = finishRecord(scope, assembled, hasParts ? { ...origin, row, fetchedAt } : origin, taken);
  return { ...record, rowId, reuse: isSample ? 'sampled' : undefined };
}

/** Reads the detail pages and files of a row that its query has handed over. */
export async function harvestRecord(scope: TaskScope, task: RecordTask): Promise<RecordFinding> {
  const { row, rowId, list, settings, comparable } = task;
  const earlier = (await scope.context.earlier?.([rowId]))?.get(rowId);
  const isSample = useOf(scope, row, earlier) === 'sample';
  const start = { row, rowId, settings: scope.secrets.reveal(settings), earlier: earlier?.sources, isSample };
  const assembled = await new Retries(scope, { isWholeTask: true })
    .run(() => fetchRecord(scope, start))
    .catch((error: unknown) => {
      if (!(error instanceof NonRetryableError || error instanceof RetryableError)) throw error;
      return { ...rowAlone(scope, row), failures: [`detail page: ${error.message}`], hasFailed: true };
    });
  const record = {
    ...finishFetched(scope, assembled, start, { settings, list, addresses: 'independent' }),
    comparable,
  };
  await scope.outbox.send({ records: isKept(scope, record) ? [record] : [] });
  return { kind: 'record', hasFailed: assembled.hasFailed };
}

const contentOf = ({ fields, files }: AssembledRecord): string =>
  JSON.stringify([fields, files.map(({ reply }) => reply.spooled?.size ?? reply.body.length)]);

/**
 * Reads one record in a session that has made no search, which shows whether the site's addresses depend on the session.
 * Unless that gives every field, the record is also read in its list's session, and the two are compared.
 */
export async function readTestingAddresses(scope: TaskScope, start: FetchStart): Promise<AssembledRecord> {
  const { habits, context } = scope;
  const outbox = new Outbox(context);
  habits.addresses = 'testing';
  try {
    const outside = await scope
      .inNewSession?.((other) => fetchRecord({ ...other, outbox, isTrial: true }, start))
      .catch((error: unknown) => {
        if (error instanceof StaleSessionError || error instanceof ProxyError) return undefined;
        throw error;
      });
    const hasValue = (name: string): boolean =>
      !isBlank(outside?.fields[name]) || outside!.files.some(({ wanted }) => wanted.field === name);
    const isSound = outside !== undefined && !outside.hasFailed && [...outside.flaws, ...outside.refusals].length === 0;
    if (isSound && Object.keys(outside.fields).every(hasValue)) {
      habits.addresses = 'independent';
      await outbox.send();
      return outside;
    }
    const inside = await fetchRecord(scope, start);
    // A record that fails in both sessions has shown nothing.
    if (!inside.hasFailed)
      habits.addresses = isSound && contentOf(outside) === contentOf(inside) ? 'independent' : 'session-bound';
    return inside;
  } finally {
    if (habits.addresses === 'testing') habits.addresses = 'untested';
  }
}
