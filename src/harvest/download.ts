import { NonRetryableError } from '../model/errors.js';
import type { Reply } from '../model/http.js';
import type { RowData } from '../model/task.js';
import { isTheFile, learnFromFile } from '../read/checks/file.js';
import { newFileProfile } from '../read/checks/habits.js';
import { fetchSignedIn } from './download-sign-in.js';
import { Retries } from './retry.js';
import type { TaskScope } from './scope.js';

export interface FileRequest {
  field: string;
  /** A file that a click brings has none. */
  url?: string;
  rowId?: string;
  row: RowData;
  /** The site is asked whether an earlier copy holds, and may answer 304. */
  isConditional: boolean;
}

/** Asks for a field's file until the checks believe it, or throws. */
export function harvestFile(
  scope: TaskScope,
  { field, url, rowId, row, isConditional }: FileRequest,
  fetch: () => Promise<Reply | undefined>,
): Promise<Reply> {
  const { files } = scope.habits;
  const profile = files.get(field) ?? newFileProfile();
  files.set(field, profile);
  const retries = new Retries(scope);
  return retries.run(async () => {
    const reply = await fetchSignedIn(scope, { url, row, profile }, fetch);
    if (!reply) throw new NonRetryableError('the click brought no file');
    if (reply.spooled) scope.context.spooled?.add(reply.spooled.path);
    if (reply.status === 304 && isConditional) return reply;
    if (reply.status >= 300) throw new NonRetryableError(`${reply.url} answered ${reply.status}`);
    const seen = { reply, askedUrl: url ?? reply.url, profile };
    retries.raise([isTheFile(seen) ?? []].flat());
    if (!scope.isTrial) scope.outbox.lateFlaws.push(...learnFromFile(seen, rowId));
    return reply;
  });
}
