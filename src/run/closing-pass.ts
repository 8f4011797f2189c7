import { existsSync } from 'node:fs';
import { recordTaskOf } from '../harvest/record-task.js';
import type { Finding } from '../model/finding.js';
import type { Fields } from '../model/record.js';
import { requestFlaws } from '../model/sources.js';
import type { Task } from '../model/task.js';
import type { StoredRecord } from '../store/gathered-row.js';
import { NOT_SHOWN_AGAIN } from '../store/gathered.js';
import { fieldsOf, hasDownload, keyOf, type Field, type Template } from '../template/template.js';
import type { RunState } from './run-state.js';
import { isOfTemplate } from './verdict.js';

/** Once this many of a query's record tasks have failed, its addresses may have expired, so it may be asked for new ones. */
const FAILURES_TO_ASK_AGAIN = 3;
/** Conflicts in more queries than this are not put to the site again, unless the run has lasted long enough for many edits. */
const MOST_RECHECKED_QUERIES = 20;

function pathsIn(declared: Record<string, Field>, fields: Fields): string[] {
  return Object.entries(declared).flatMap(([name, field]) => {
    const values = [fields[name] ?? []].flat();
    if (field.fields) return values.flatMap((item) => pathsIn(field.fields!, item as Fields));
    return field.download ? values.filter((value) => typeof value === 'string') : [];
  });
}

/** Once all else is done, asks once more for the records that lack something, and for queries whose keys conflict. */
export class ClosingPass {
  readonly #tables: RunState;
  readonly #template: Template;
  readonly #failedTasks = new Set<string>();
  /** The queries that have been read again to their end, with no fewer rows. */
  readonly #confirmedTasks = new Set<string>();
  readonly #stillFlawed = new Set<string>();
  /** The keys whose conflicts have had their one further look. */
  readonly #rechecked = new Set<string>();
  #asked: StoredRecord[] = [];

  constructor(tables: RunState, template: Template) {
    this.#tables = tables;
    this.#template = template;
  }

  /**
   * `triedQueries` have had their retries in this process, and so get a single try. Unless `asksForAll`, a value that
   * does not parse and a page that the site refuses are left alone.
   */
  begin(triedQueries: Set<string>, asksForAll: boolean): Task[] {
    const { db, gathered } = this.#tables;
    const mayMend = ({ record: { flaws, sources } }: StoredRecord): boolean =>
      asksForAll || requestFlaws(flaws, sources).some((flaw) => !sources?.refusals?.includes(flaw));
    return db.transaction(() => {
      this.#stillFlawed.clear();
      this.#noteMissingFiles();
      const flawed = gathered.flawed();
      const isTemplateAtFault =
        flawed.length === gathered.count && flawed.every(({ record }) => record.flaws!.every(isOfTemplate));
      this.#asked = isTemplateAtFault && !asksForAll ? [] : flawed.filter(mayMend);
      const conflicting = this.#openConflicts();
      const byQuery = new Map(conflicting.map((id): [string, StoredRecord[]] => [id, []]));
      for (const each of this.#asked)
        byQuery
          .set(each.task, byQuery.get(each.task) ?? [])
          .get(each.task)!
          .push(each);
      const isIndependent = this.#asked.length > 0 && gathered.hasIndependentAddresses();
      return [...byQuery].flatMap(([id, records]) => {
        const isConflicting = conflicting.includes(id);
        const isLastTry = triedQueries.has(id) && !isConflicting;
        return this.#tasksFor(id, records, isIndependent && !isConflicting).map((task) => ({ ...task, isLastTry }));
      });
    })();
  }

  /** A row that has changed since its first reading conflicts with itself. Gives the queries that will settle those. */
  recheckNewConflicts(): Task[] {
    const { db, ledger } = this.#tables;
    this.#closeConflicts();
    const queries = db.transaction(() => this.#openConflicts())();
    return queries.flatMap((id) => ledger.entry(id)?.task ?? []).map((task) => ({ ...task, keepsRecords: true }));
  }

  noteStillFlawed(key: string): void {
    this.#stillFlawed.add(key);
  }

  taskEnded(task: Task, finding: Finding): void {
    if (finding.kind === 'failed') this.#failedTasks.add(task.id);
    const first = finding.kind === 'query' ? this.#tables.ledger.entry(task.id)?.finding : undefined;
    const isAsWhole = finding.kind === 'query' && first?.kind === 'query' && finding.rows >= first.rows;
    if (isAsWhole) this.#confirmedTasks.add(task.id);
  }

  end(): void {
    const { gathered } = this.#tables;
    this.#closeConflicts();
    if (keyOf(this.#template).length > 0) return;
    // With no key and no address, a record that is now whole cannot be matched with its broken copy.
    for (const { id, task, record } of this.#asked) {
      const wasAskedAgain = this.#confirmedTasks.has(task) && requestFlaws(record.flaws, record.sources).length > 0;
      if (wasAskedAgain && !record.rowId && !this.#stillFlawed.has(record.key)) gathered.remove(id);
    }
  }

  #tasksFor(id: string, records: StoredRecord[], mayGoAlone: boolean): Task[] {
    const { task, finding } = this.#tables.ledger.entry(id) ?? {};
    // A query that has failed has had its own last try.
    if (!task || finding?.kind === 'failed') {
      this.#failedTasks.add(id);
      return [];
    }
    if (task.kind !== 'query') return [task.kind === 'page' ? { ...task, validators: undefined } : task];
    const pages = finding?.kind === 'query' ? finding.pages : 1;
    const isListCheap = records.length >= FAILURES_TO_ASK_AGAIN && records.length * 2 >= pages;
    const canGoAlone = ({ record: { sources } }: StoredRecord): boolean =>
      sources?.addresses !== undefined && !sources.hasLateFlaw && sources.row?.flaws.length === 0;
    if (!mayGoAlone || isListCheap || !records.every(canGoAlone)) return [{ ...task, keepsRecords: true }];
    return records.map(({ record: { key, rowId = key, sources } }) =>
      recordTaskOf(task, { rowId, row: sources!.row!, list: sources!.list, comparable: [] }),
    );
  }

  /** If the record was merely edited its queries will now agree, and if two records share a key they still differ. */
  #openConflicts(): string[] {
    const { conflicts, gathered } = this.#tables;
    const open = conflicts.all().filter(({ key }) => !this.#rechecked.has(key));
    for (const { key } of open) this.#rechecked.add(key);
    const queries = [...new Set(open.flatMap(({ tasks }) => tasks))];
    if (queries.length > MOST_RECHECKED_QUERIES && !this.#tables.isResumed) return [];
    for (const conflict of open) {
      conflicts.put({ ...conflict, isRechecking: true });
      gathered.addFlaw(conflict.key, NOT_SHOWN_AGAIN);
    }
    return queries;
  }

  #closeConflicts(): void {
    const { conflicts } = this.#tables;
    for (const { key, tasks, isRechecking } of conflicts.all()) {
      if (isRechecking && !tasks.some((id) => this.#failedTasks.has(id))) conflicts.remove(key);
    }
  }

  #noteMissingFiles(): void {
    const { gathered } = this.#tables;
    const declared = fieldsOf(this.#template);
    if (!Object.values(declared).some(hasDownload)) return;
    for (const { id, record } of gathered.all()) {
      const flaws = pathsIn(declared, record.fields).flatMap((path) => (existsSync(path) ? [] : `${path} is missing`));
      if (flaws.length > 0) gathered.amend(id, { ...record, flaws: [...new Set([...(record.flaws ?? []), ...flaws])] });
    }
  }
}
