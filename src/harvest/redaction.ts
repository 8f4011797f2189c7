// All that leaves a harvester passes through here. Messages arrive whole, and are cut only once they are free of secrets.
import type { Batch, Capture, Finding, HaltFinding } from '../model/finding.js';
import type { Fields, HarvestedRecord } from '../model/record.js';
import { REDACTED, type Secrets } from '../template/secrets.js';
import { fieldsOf } from '../template/template.js';

const QUOTATION = /(?<=^|\s)"([^"\n]*)"(?=$|[\s,.;:])/g;
const LONGEST_QUOTATION = 200;
const LONGEST_LINE = 1500;

/** These hold deepcrawl's own words or a picture, which a secret such as "page" must not change. */
const NOT_FROM_THE_SITE = new Set(['kind', 'end', 'status', 'total', 'screenshotBase64']);

const cut = (text: string, most: number): string => (text.length > most ? `${text.slice(0, most)}...` : text);

export function safeMessage(secrets: Secrets, message: string, longestQuotation = LONGEST_QUOTATION): string {
  return secrets
    .redactMessage(message)
    .replace(QUOTATION, (_, text: string) => `"${cut(text, longestQuotation)}"`)
    .replace(/.+/g, (line) => cut(line, LONGEST_LINE));
}

export function safeFinding<T extends Finding | HaltFinding>(secrets: Secrets, finding: T): T {
  const safe = (part: object): object =>
    Object.fromEntries(
      Object.entries(part).map(([name, value]: [string, unknown]) => {
        if (NOT_FROM_THE_SITE.has(name) || value === undefined) return [name, value];
        if (name === 'reason') return [name, safeMessage(secrets, value as string)];
        return [name, name === 'evidence' ? safe(value as object) : secrets.redact(value)];
      }),
    );
  return safe(finding) as T;
}

function safeCapture(secrets: Secrets, capture: Capture): Capture {
  if (!secrets.exist) return capture;
  const { url, page, headers, bodyBase64 } = capture;
  const body = secrets.redactBytes(Buffer.from(bodyBase64, 'base64'));
  return { ...capture, ...secrets.redact({ url, page, headers }), bodyBase64: body.toString('base64') };
}

/** The addresses among a record's sources are redacted sooner, as they are made. */
function safeRecord(secrets: Secrets, { flaws, sources, ...record }: HarvestedRecord): HarvestedRecord {
  const safe = (messages: string[] | undefined): string[] | undefined =>
    messages?.map((message) => safeMessage(secrets, message));
  const { row, settings, valueFlaws, refusals } = sources ?? {};
  const messages = { valueFlaws: safe(valueFlaws), refusals: safe(refusals) };
  return {
    ...record,
    flaws: safe(flaws),
    sources: sources && { ...sources, ...secrets.redact({ row, settings }), ...messages },
  };
}

/** Records' fields are redacted sooner, by `safeFields`, since their keys are made from them. */
export function safeBatch(secrets: Secrets, batch: Batch): Batch {
  const safe = (message: string): string => safeMessage(secrets, message);
  return {
    ...batch,
    records: batch.records.map((record) => safeRecord(secrets, record)),
    deferred: batch.deferred?.map((task) => ({ ...task, row: { ...task.row, flaws: task.row.flaws.map(safe) } })),
    lateFlaws: batch.lateFlaws?.map((late) => ({ rowId: secrets.redact(late.rowId), flaw: safe(late.flaw) })),
    warnings: batch.warnings?.map(safe),
    skipped: batch.skipped?.map(({ url, reason }) => ({ url: secrets.redact(url), reason: safe(reason) })),
    captures: batch.captures?.map((capture) => safeCapture(secrets, capture)),
  };
}

export const SECRET_IN_RECORDS = `a value from \${env.*} appears in records, as ${REDACTED}. Pass a value that is no secret with --var`;

/** A record's fields without secrets. Where a secret is an ordinary word, that has spoilt the site's own text: a flaw. */
export function safeFields(secrets: Secrets, fields: Fields): { fields: Fields; flaws: string[] } {
  if (!secrets.areIn(fields)) return { fields, flaws: [] };
  const declared = fieldsOf(secrets.template);
  const flaws = Object.entries(fields).flatMap(([field, value]) => {
    const source = declared[field]?.source.kind;
    const name = source !== 'input' && source !== 'value' && secrets.ordinaryWordIn(value);
    if (!name) return [];
    return `${field}: the site's text holds the value of \${env.${name}}, which was replaced by ${REDACTED}. If that is no secret, write \${${name}} and pass it with --var; if it is one, change it`;
  });
  return { fields: secrets.redact(fields), flaws };
}
