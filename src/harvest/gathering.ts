import { hash } from 'node:crypto';
import { addressOf } from '../dom/address.js';
import { isBlank, isFromSite, readFields } from '../read/fields.js';
import type { Row } from '../read/rows.js';
import type { Sighting } from '../model/finding.js';
import { recordKey, type Fields, type HarvestedRecord } from '../model/record.js';
import type { Setting } from '../model/task.js';
import type { View } from '../session/session.js';
import { REDACTED } from '../template/secrets.js';
import { Assembly, type Draft } from './assembly.js';
import { deliver, readContext, type Job } from './job.js';
import { detailLink } from './links.js';
import type { ResultList } from './list.js';
import { elementOf } from './outcome.js';

/** Turns the rows of one task into records, each once however often it is read, and delivers them. */
export class Gathering {
  readonly assembly: Assembly;
  /** Each distinct record, in the order first seen, with what the planner needs of it. */
  readonly seen = new Map<string, Fields>();
  readonly #job: Job;
  readonly #settings: Setting[];
  /** The key of each row that has been dealt with, and a hash of what the row said. */
  readonly #done = new Map<string, { key: string; said: string }>();
  /** How often each row, and each keyless record, has come in this reading. */
  readonly #twins = new Map<string, number>();
  readonly #isCostly: boolean;

  constructor(job: Job, settings: Setting[], list?: ResultList) {
    const { results, details } = job.template;
    this.#job = job;
    this.#settings = settings;
    this.assembly = new Assembly(job, settings, list);
    this.#isCostly = details.length > 0 || Object.values(results!.fields).some(({ download }) => download);
  }

  get sightings(): Sighting[] {
    return this.#job.template.form?.split.length ? [...this.seen].map(([key, fields]) => ({ key, fields })) : [];
  }

  beginReading(): void {
    this.#twins.clear();
  }

  /** Gives the key of each row. `rows` are the new ones of a page, each with its place there. */
  async take(rows: [at: number, row: Row][], view: View): Promise<string[]> {
    const job = this.#job;
    const named = rows.map(([at, row]) => ({ at, row, ...this.#identify(row, view) }));
    const asked = named.filter(({ id, isLasting }) => isLasting && !this.#done.has(id)).map(({ id }) => id);
    const held = this.#isCostly && asked.length > 0 ? await job.context.held(asked) : new Map<string, string>();
    const batch: HarvestedRecord[] = [];
    const keys: string[] = [];
    for (const { at, row, id, isLasting } of named) {
      const said = hash('md5', JSON.stringify(row.fields), 'base64');
      const earlier = this.#done.get(id);
      if (earlier && earlier.said !== said)
        job.pending.warnings.push(
          `two rows with the key ${id} differ, and the first was kept: \`key\` may be too coarse`,
        );
      if (!earlier) {
        const known = held.get(id);
        const record = known
          ? { key: known, fields: job.secrets.redact(row.fields), isRepeat: true }
          : { ...this.#finish(await this.assembly.fromRow(row, at, view)), rowId: isLasting ? id : undefined };
        this.#done.set(id, { key: record.key, said });
        batch.push(...this.#note(record));
        // A record that cost a request is stored at once, so that a kill loses at most one.
        if (this.#isCostly && !known) await deliver(job, batch.splice(0));
      }
      keys.push(this.#done.get(id)!.key);
    }
    await deliver(job, batch);
    return keys;
  }

  async takeSingleHit(level: number, view: View): Promise<string> {
    const job = this.#job;
    const known = Object.entries(job.template.results!.fields).filter(
      ([, field]) => !isFromSite(field) && field.source.kind !== 'url',
    );
    const row = readFields(
      Object.fromEntries(known),
      { node: view.page.root },
      readContext(job, view.page, this.#settings),
    );
    const record = this.#finish(await this.assembly.fromSingleHit(row, level, view));
    await deliver(job, this.#note(record));
    return record.key;
  }

  #count(name: string): number {
    this.#twins.set(name, (this.#twins.get(name) ?? -1) + 1);
    return this.#twins.get(name)!;
  }

  /** A row's id is its key if it shows one. Else it is all that it shows, and means nothing beyond this query unless it has a link. */
  #identify(row: Row, { page }: View): { id: string; isLasting: boolean } {
    const { secrets, template } = this.#job;
    const { key } = template.results!;
    const fields = secrets.redact(row.fields);
    const hasKey = key.length > 0 && key.every((name) => name in fields) && key.some((name) => !isBlank(fields[name]));
    if (hasKey) return { id: recordKey(fields, key), isLasting: true };
    const [first] = template.details;
    const link = first && 'link' in first ? detailLink(page, first.link, elementOf(row)) : undefined;
    const addresses = secrets.redact(
      [link && addressOf(page, link), ...row.files.map(({ url }) => url)].filter(Boolean),
    );
    const shown = JSON.stringify([fields, addresses]);
    return {
      id: `${shown} ${this.#count(shown)}`,
      isLasting: addresses.length > 0 || (first !== undefined && 'url' in first),
    };
  }

  #finish(draft: Draft): HarvestedRecord {
    const { secrets, template, pending } = this.#job;
    const { key: names } = template.results!;
    const plain = JSON.stringify(draft.fields);
    draft.fields = secrets.redact(draft.fields);
    if (secrets.exist && JSON.stringify(draft.fields) !== plain) {
      pending.warnings.push(
        `a value from \${env.*} appears in records, as ${REDACTED}. Pass a value that is no secret with --var`,
      );
    }
    const hasKey = names.some((name) => !isBlank(draft.fields[name]));
    // A record whose details failed is replaced later, by way of its row. A key that is blank in all is the verdict's to find.
    if (!hasKey && names.length > 0)
      pending.warnings.push(`a record has no ${names.join(' or ')}, so the whole record is its key`);
    const key = hasKey ? recordKey(draft.fields, names) : recordKey(draft.fields, [], this.#count(plain));
    const downloads = this.assembly.nameFiles(draft, key);
    return {
      key,
      fields: draft.fields,
      ...(draft.flaws.length > 0 && { flaws: secrets.redact(draft.flaws) }),
      ...(downloads.length > 0 && { downloads }),
    };
  }

  /** Gives the record unless the filter hook drops it. It counts towards the site's total either way. */
  #note(record: HarvestedRecord): HarvestedRecord[] {
    const { template, hooks } = this.#job;
    const splits = template.form?.split ?? [];
    const wanted = splits.flatMap(({ field }) =>
      field && field in record.fields ? [[field, record.fields[field]!] as const] : [],
    );
    const isNew = !this.seen.has(record.key);
    if (isNew)
      this.seen.set(
        record.key,
        splits.some(({ kind }) => kind === 'keywords') ? record.fields : Object.fromEntries(wanted),
      );
    return isNew && (record.isRepeat || record.flaws || !hooks?.filter || hooks.filter(record.fields)) ? [record] : [];
  }
}
