import { NonRetryableError, ProxyError, RetryableError, StaleSessionError } from '../model/errors.js';
import type { RecordFinding } from '../model/finding.js';
import type { RecordTask } from '../model/task.js';
import { isBlank } from '../read/fields.js';
import { finishRecord, isKept } from './finish-record.js';
import { Outbox } from './outbox.js';
import { RecordBuilder, type AssembledRecord, type RecordStart } from './record.js';
import { Retries } from './retry.js';
import type { TaskScope } from './scope.js';

/** Reads the detail pages and files of a row that its query has handed over. */
export async function harvestRecord(scope: TaskScope, task: RecordTask): Promise<RecordFinding> {
  const { row, rowId, comparable } = task;
  const start = { row, rowId, settings: scope.secrets.reveal(task.settings) };
  const assembled = await new Retries(scope, { isWholeTask: true })
    .run(() => new RecordBuilder(scope, start).build())
    .catch((error: unknown) => {
      if (!(error instanceof NonRetryableError || error instanceof RetryableError)) throw error;
      return new RecordBuilder(scope, start).giveUp(error.message);
    });
  const record = { ...finishRecord(scope, assembled), rowId, comparable };
  await scope.outbox.send({ records: isKept(scope, record) ? [record] : [] });
  return { kind: 'record', hasFailed: assembled.hasFailed };
}

const contentOf = ({ fields, files }: AssembledRecord): string =>
  JSON.stringify([fields, files.map(({ reply }) => reply.spooled?.size ?? reply.body.length)]);

/**
 * Reads one record in a session that has made no search, which shows whether the site's addresses depend on the session.
 * Unless that gives every field, the record is also read in its list's session, and the two are compared.
 */
export async function readTestingAddresses(scope: TaskScope, start: RecordStart): Promise<AssembledRecord> {
  const { habits, context } = scope;
  const outbox = new Outbox(context);
  habits.addresses = 'testing';
  try {
    const outside = await scope
      .inNewSession?.((other) => new RecordBuilder({ ...other, outbox, isTrial: true }, start).build())
      .catch((error: unknown) => {
        if (error instanceof StaleSessionError || error instanceof ProxyError) return undefined;
        throw error;
      });
    const hasValue = (name: string): boolean =>
      !isBlank(outside?.fields[name]) || outside!.files.some(({ wanted }) => wanted.field === name);
    const isSound = outside !== undefined && !outside.hasFailed && outside.flaws.length === 0;
    if (isSound && Object.keys(outside.fields).every(hasValue)) {
      habits.addresses = 'independent';
      await outbox.send();
      return outside;
    }
    const inside = await new RecordBuilder(scope, start).build();
    // A record that fails in both sessions has shown nothing.
    if (!inside.hasFailed)
      habits.addresses = isSound && contentOf(outside) === contentOf(inside) ? 'independent' : 'session-bound';
    return inside;
  } finally {
    if (habits.addresses === 'testing') habits.addresses = 'untested';
  }
}
