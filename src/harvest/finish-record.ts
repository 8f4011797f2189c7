import { extname } from 'node:path';
import { recordKey, type Download, type Fields, type HarvestedRecord } from '../model/record.js';
import { header } from '../model/http.js';
import type { Sources } from '../model/sources.js';
import { isBlank } from '../read/fields.js';
import { fileEnding, fileName } from '../read/file.js';
import { stampTimes } from '../read/times.js';
import { fieldsOf } from '../template/template.js';
import { validatorsOf } from './archiving.js';
import { fileFieldName, placeOf } from './file-fields.js';
import type { AssembledRecord, RecordOrigin } from './record.js';
import { SECRET_IN_RECORDS, safeFields } from './redaction.js';
import type { RecordScope } from './scope.js';

/** Names a record's files by its key, and puts their paths in its fields. */
function nameFiles(
  { template, settings, secrets }: RecordScope,
  fields: Fields,
  files: AssembledRecord['files'],
  key: string,
): Download[] {
  if (files.length === 0) return [];
  const hasSeveralFields = Object.values(fieldsOf(template)).filter(({ download }) => download).length > 1;
  const copies = new Map<string, number>();
  return files.flatMap(({ wanted, reply, askedBy, kept }): Download[] => {
    const { name: field, values, lineage } = placeOf(template, fields, wanted);
    const earlier = wanted.many && Array.isArray(values[field]) ? values[field] : [];
    const suffixes = [
      ...(hasSeveralFields || wanted.inside ? [fileFieldName(wanted)] : []),
      ...(wanted.many ? [String(earlier.length + 1)] : []),
    ];
    // An object's file goes by what the object says and not by its place, so a new entry above it renames nothing.
    const identity = JSON.stringify([suffixes, lineage]);
    copies.set(identity, (copies.get(identity) ?? 0) + 1);
    const ending = kept ? extname(kept.path).slice(1) : fileEnding(reply);
    const name = fileName(key, suffixes, ending, wanted.inside && `${identity} ${copies.get(identity)}`);
    const stays = kept && !kept.moves;
    const path = stays ? kept.path : `${settings.filesDir}/${name}`;
    values[field] = wanted.many ? [...earlier, path] : path;
    if (stays) return [];
    const place = [wanted.field, ...(wanted.inside ?? []).flat(), ...(wanted.many ? [earlier.length] : [])];
    const content = reply.spooled ? { spooled: reply.spooled } : { base64: reply.body.toString('base64') };
    const type = header(reply, 'content-type') || undefined;
    return [{ name, place, askedBy, ...secrets.redact({ type, validators: validatorsOf(reply) }), ...content }];
  });
}

export type TakenKeys = Pick<ReadonlySet<string>, 'has'>;

const unlessEmpty = <T>(items: T[]): T[] | undefined => (items.length > 0 ? items : undefined);

/** With no key, identical records of one query are numbered, so that all stay. */
function firstFreeKey(fields: Fields, taken: TakenKeys): string {
  let twin = 0;
  while (taken.has(recordKey(fields, [], twin))) twin++;
  return recordKey(fields, [], twin);
}

/** Gives a record its key and takes secrets out of it. `taken` are the keys of the rows before it in its query. */
export function finishRecord(
  scope: RecordScope,
  assembled: AssembledRecord,
  origin: RecordOrigin,
  taken: TakenKeys = new Set(),
): HarvestedRecord {
  const { secrets, template, outbox } = scope;
  const names = template.results!.key;
  const safe = safeFields(secrets, assembled.fields);
  const { fields } = safe;
  // Asking again would not bring back what a secret has spoilt.
  const refusals = [...assembled.refusals, ...safe.flaws];
  const flaws = [...assembled.flaws, ...assembled.failures, ...refusals];
  if (safe.flaws.length === 0 && secrets.areIn(assembled.fields)) outbox.warnings.push(SECRET_IN_RECORDS);
  const hasKey = names.some((name) => !isBlank(fields[name]));
  if (!hasKey && names.length > 0 && !assembled.hasFailed)
    outbox.warnings.push(`a record has no ${names.join(' or ')}, so the whole record is its key`);
  const key = hasKey ? recordKey(fields, names) : firstFreeKey(fields, taken);
  const downloads = nameFiles(scope, fields, assembled.files, key);
  const sources: Sources = {
    ...origin,
    details: unlessEmpty(assembled.details),
    files: unlessEmpty(assembled.files.flatMap(({ kept }) => (kept && !kept.moves ? kept : []))),
    missedFiles: unlessEmpty(assembled.missedFiles),
    hasFailed: assembled.hasFailed || undefined,
    lacksKey: (flaws.length > assembled.flaws.length && !hasKey) || undefined,
    valueFlaws: unlessEmpty(assembled.flaws),
    refusals: unlessEmpty(refusals),
  };
  stampTimes(template, fields, sources);
  return { key, fields, flaws: unlessEmpty(flaws), downloads: unlessEmpty(downloads), sources };
}

/** Whether the filter hook keeps a record. One that it drops still counts towards the site's total. */
export function isKept({ hooks }: RecordScope, { isRepeat, flaws, fields }: HarvestedRecord): boolean {
  return Boolean(isRepeat || flaws || !hooks?.filter || hooks.filter(fields));
}
