import { widgetOf } from '../forms/naming.js';
import { NonRetryableError } from '../model/errors.js';
import { isRound, type QueryFinding, type Total } from '../model/finding.js';
import type { QueryTask } from '../model/task.js';
import { describeDoubt } from '../read/checks/check.js';
import { judgeQuery, keysOf, learnFromQuery, totalOf, type QueryReading } from '../read/checks/query.js';
import { detectTurn } from '../read/pager.js';
import { RecordCollector } from './collector.js';
import { ListPass, type QueryWork } from './list-pass.js';
import { ResultList, type ListQuery } from './result-list.js';
import { Retries } from './retry.js';
import type { TaskScope } from './scope.js';

function queryOf({ template, secrets }: TaskScope, task: QueryTask): ListQuery {
  const { start, settings } = secrets.reveal({ start: task.start, settings: task.settings });
  const { form } = template;
  // Where filter links are the whole form, following none of them leaves the list that the page opens with.
  const hasOnlyLinks = form?.fields.length && form.fields.every(({ name }) => widgetOf(form, name).kind === 'links');
  const hasNothingToSend = hasOnlyLinks && settings.length === 0 && !form.submit;
  return { start, settings, form: hasNothingToSend ? undefined : form, isAudit: task.isAudit };
}

/** A round total that the rows have outnumbered is only where the site stops counting. */
function believedTotal(reading: QueryReading, distinct: number): Total | null {
  const total = totalOf(reading);
  const hasStopped = total?.precision === 'exact' && isRound(total.count) && distinct > total.count + 1;
  return hasStopped ? { count: total.count, precision: 'over' } : total;
}

function findingOf(
  { scope, task, list, collector }: QueryWork,
  readings: QueryReading[],
  end: QueryFinding['end'],
): QueryFinding {
  const last = readings.at(-1)!;
  const keys = keysOf(readings, scope.template.results!);
  const isCutOff = end === 'short' && last.ending.kind === 'no more pages' && !scope.template.results!.export;
  return {
    kind: 'query',
    end,
    total: believedTotal(last, keys.size),
    rows: Math.max(...readings.map((reading) => reading.keys.length)),
    pages: last.pages.length,
    pagedToEnd: last.ending.kind !== 'stopped',
    seen: collector.sightings(keys),
    distinct: keys.size,
    showsCappedSign: last.showsCappedSign || undefined,
    hasRepeatsAcrossPages: last.hasRepeatsAcrossPages,
    hasClosingTags: last.hasClosingTags,
    signature: last.pages[0]?.signature,
    openingValues: task.isAudit ? [...scope.habits.openingValues] : undefined,
    unusedPager: isCutOff ? detectTurn(list.current)?.describe() : undefined,
  };
}

/** Reads one query, and again for as long as the judge asks for that. */
export async function harvestQuery(taskScope: TaskScope, task: QueryTask): Promise<QueryFinding> {
  // No record is read from an audit's page, so it has no place in a WARC file.
  const scope = task.isAudit
    ? { ...taskScope, isTrial: true, settings: { ...taskScope.settings, capture: false } }
    : taskScope;
  const query = queryOf(scope, task);
  const list = new ResultList(scope, query);
  const collector = new RecordCollector(scope, task, list);
  const retries = new Retries(scope, { isWholeTask: true, progress: () => collector.size });
  const work = { scope, task, query, list, collector, retries };

  const readings: QueryReading[] = [];
  const seen = { readings, results: scope.template.results!, hadRows: task.hadRows ?? false, habits: scope.habits };
  for (;;) {
    const reading = await retries.run(() => new ListPass(work, readings.length > 0).read());
    readings.push(reading);
    if (task.isAudit || task.sample) return findingOf(work, readings, reading.isCapped ? 'capped' : 'whole');
    const verdict = judgeQuery(seen);
    if (verdict.kind === 'gap') throw new NonRetryableError(describeDoubt(verdict));
    if (verdict.kind === 'whole') learnFromQuery(seen);
    if (verdict.kind === 'ask again') continue;
    await scope.outbox.send({ withdrawn: collector.falseTwins(verdict.kind === 'unstable') });
    return findingOf(work, readings, verdict.kind);
  }
}
