import { recordKey, type Download, type Fields, type HarvestedRecord } from '../model/record.js';
import { isBlank } from '../read/fields.js';
import { fileEnding, fileName } from '../read/file.js';
import { fieldsOf } from '../template/template.js';
import type { AssembledRecord } from './record.js';
import { SECRET_IN_RECORDS, safeFields } from './redaction.js';
import type { TaskScope } from './scope.js';

/** Names a record's files by its key, and puts their paths in its fields. */
function nameFiles(
  { template, settings }: TaskScope,
  fields: Fields,
  files: AssembledRecord['files'],
  key: string,
): Download[] {
  const hasSeveralFields = Object.values(fieldsOf(template)).filter(({ download }) => download).length > 1;
  return files.map(({ wanted: { field, many }, reply }) => {
    const earlier = many && Array.isArray(fields[field]) ? fields[field] : [];
    const suffixes = [...(hasSeveralFields ? [field] : []), ...(many ? [String(earlier.length + 1)] : [])];
    const name = fileName(key, suffixes, fileEnding(reply));
    const path = `${settings.filesDir}/${name}`;
    fields[field] = many ? [...earlier, path] : path;
    return reply.spooled ? { name, spooled: reply.spooled } : { name, base64: reply.body.toString('base64') };
  });
}

/** With no key, identical records of one query are numbered, so that all stay. */
function firstFreeKey(fields: Fields, taken: ReadonlySet<string>): string {
  let twin = 0;
  while (taken.has(recordKey(fields, [], twin))) twin++;
  return recordKey(fields, [], twin);
}

/** Gives a record its key and takes secrets out of it. `taken` are the keys of the rows before it in its query. */
export function finishRecord(
  scope: TaskScope,
  assembled: AssembledRecord,
  taken: ReadonlySet<string> = new Set(),
): HarvestedRecord {
  const { secrets, template, outbox } = scope;
  const names = template.results!.key;
  const safe = safeFields(secrets, assembled.fields);
  const { fields } = safe;
  const flaws = [...assembled.flaws, ...safe.flaws];
  if (safe.flaws.length === 0 && secrets.areIn(assembled.fields)) outbox.warnings.push(SECRET_IN_RECORDS);
  const hasKey = names.some((name) => !isBlank(fields[name]));
  if (!hasKey && names.length > 0)
    outbox.warnings.push(`a record has no ${names.join(' or ')}, so the whole record is its key`);
  const key = hasKey ? recordKey(fields, names) : firstFreeKey(fields, taken);
  const downloads = nameFiles(scope, fields, assembled.files, key);
  return {
    key,
    fields,
    ...(flaws.length > 0 && { flaws }),
    ...(downloads.length > 0 && { downloads }),
  };
}

/** Whether the filter hook keeps a record. One that it drops still counts towards the site's total. */
export function isKept({ hooks }: TaskScope, { isRepeat, flaws, fields }: HarvestedRecord): boolean {
  return Boolean(isRepeat || flaws || !hooks?.filter || hooks.filter(fields));
}
