import { recordKey, type Download, type Fields, type HarvestedRecord } from '../model/record.js';
import { isBlank } from '../read/fields.js';
import { fileEnding, fileName } from '../read/file.js';
import { fieldsOf } from '../template/template.js';
import { fileFieldName, placeOf } from './file-fields.js';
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
  const copies = new Map<string, number>();
  return files.map(({ wanted, reply }) => {
    const { name: field, values, lineage } = placeOf(template, fields, wanted);
    const earlier = wanted.many && Array.isArray(values[field]) ? values[field] : [];
    const suffixes = [
      ...(hasSeveralFields || wanted.inside ? [fileFieldName(wanted)] : []),
      ...(wanted.many ? [String(earlier.length + 1)] : []),
    ];
    // An object's file goes by what the object says and not by its place, so a new entry above it renames nothing.
    const identity = JSON.stringify([suffixes, lineage]);
    copies.set(identity, (copies.get(identity) ?? 0) + 1);
    const name = fileName(key, suffixes, fileEnding(reply), wanted.inside && `${identity} ${copies.get(identity)}`);
    const path = `${settings.filesDir}/${name}`;
    values[field] = wanted.many ? [...earlier, path] : path;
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
