import { PagesDoNotFit } from '../harvest/rereader.js';
import { counted } from '../model/figures.js';
import type { HarvestedRecord } from '../model/record.js';
import { isBlank } from '../read/fields.js';
import { editSince } from '../run/edits.js';
import { needsOtherPages, runToReread } from '../run/offline.js';
import type { RunOptions, TemplateInput } from '../run/options.js';
import { prepare, type Prepared } from '../run/prepare.js';
import { rereaderFor } from '../run/reread.js';
import { tablesOf } from '../run/run-tables.js';
import { isRequired } from '../run/verdict.js';
import type { StoredRecord } from '../store/gathered-row.js';
import { withStored } from '../store/scope.js';
import { fieldsOf } from '../template/template.js';
import type { Match, Trial } from './check-live.js';

const SAMPLE_SIZE = 25;
const RECORDS_SHOWN = 5;

/** How each field has fared in the sample, beside what the run had read. */
function matchesOf({ template }: Prepared, before: StoredRecord[], now: HarvestedRecord[]): Match[] {
  return Object.entries(fieldsOf(template)).map(([name, { source }]) => {
    const filled = now.filter(({ fields }) => !isBlank(fields[name])).length;
    const isKnown = before.some(({ record }) => name in record.fields);
    const differs = ({ fields }: HarvestedRecord, at: number): boolean =>
      JSON.stringify(fields[name]) !== JSON.stringify(before[at]!.record.fields[name]);
    const differing = now.filter(differs).length;
    const note = isKnown ? differing > 0 && `, ${differing} read otherwise than before` : ', new';
    const locator = source.kind === 'select' ? source.locator : Object.values(source).join(': ');
    return { key: `fields.${name}`, locator, found: `${filled} of ${now.length} records${note || ''}` };
  });
}

/** Reads a sample of the last run's stored pages by today's template. It makes no request, and changes nothing. */
export async function checkOffline(input: TemplateInput, options: RunOptions): Promise<Trial> {
  const prepared = await prepare(input, { ...options, out: [], changes: [] });
  const { template } = prepared;
  return withStored(template, options.state, async (db) => {
    const tables = tablesOf(db, runToReread(db, template, options));
    const edit = editSince(tables, prepared);
    if (edit.kind === 'other') throw needsOtherPages(template, edit.reason);
    if (!tables.gathered.hasPages()) throw needsOtherPages(template, 'it has no archive');
    const sample = tables.gathered.spread(SAMPLE_SIZE);
    const rereader = rereaderFor(tables, prepared);
    const records: HarvestedRecord[] = [];
    for (const { record, reading } of sample) {
      const read = await rereader.record({ ...record, reading }, { movesFiles: false }).catch((error: unknown) => {
        throw error instanceof PagesDoNotFit ? needsOtherPages(template, error.message) : error;
      });
      records.push(read);
    }
    const flaws = [...new Set(records.flatMap(({ flaws: own = [] }) => own))];
    const empty = Object.entries(fieldsOf(template)).filter(
      ([name, field]) =>
        records.length > 0 && isRequired(field) && records.every(({ fields }) => isBlank(fields[name])),
    );
    const problems = [
      ...flaws.slice(0, RECORDS_SHOWN),
      ...(flaws.length > RECORDS_SHOWN ? [`and ${counted(flaws.length - RECORDS_SHOWN, 'more flaw')}`] : []),
      ...empty.map(([name]) => `the field "${name}" is empty in every record of the sample`),
    ];
    const statusWithoutFlaws = empty.length > 0 ? 'unexpected' : 'complete';
    return {
      status: flaws.length > 0 ? 'incomplete' : statusWithoutFlaws,
      query: `${sample.length} of ${counted(tables.gathered.count, 'stored record')}`,
      records: records.slice(0, RECORDS_SHOWN).map(({ fields }) => fields),
      matches: matchesOf(prepared, sample, records),
      problems,
      suggestions: rereader.warnings.slice(0, RECORDS_SHOWN),
    };
  });
}
