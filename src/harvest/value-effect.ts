import { NonRetryableError, RetryableError, StaleSessionError, TemplateMismatchError } from '../model/errors.js';
import type { Setting } from '../model/task.js';
import type { Doubt } from '../read/checks/check.js';
import { searchPrint, unseenSettings, valueNotSet } from '../read/checks/value-was-sent.js';
import { narrowestRange } from '../read/form-state.js';
import { ResultList, type ListQuery } from './result-list.js';
import type { TaskScope } from './scope.js';

/** A site that refuses the search has also treated it differently. */
async function printOf(scope: TaskScope, query: ListQuery, settings: Setting[]): Promise<string> {
  const list = new ResultList(scope, { ...query, settings });
  try {
    const answer = await list.open(true);
    return searchPrint(list.submission!, answer);
  } catch (error) {
    const isRefused = error instanceof RetryableError && error.status !== 429 && error.status !== 503;
    if (isRefused || error instanceof NonRetryableError || error instanceof TemplateMismatchError) return 'refused';
    throw error;
  }
}

/** Another value for a field whose own may rightly change nothing: the widest range, or what steps find chosen already. */
function withOtherValue({ form, settings }: ListQuery, [field, input]: Setting): Setting[] | undefined {
  const { domain, widget } = form!.fields.find(({ name }) => name === field) ?? {};
  if (!domain) return narrowestRange(form!, settings, field);
  const inputs = widget?.kind === 'steps' && domain.kind === 'list' ? domain.inputs : [];
  const other = inputs.findLast((each) => each !== input);
  return other === undefined ? undefined : settings.map((each) => (each[0] === field ? [field, other] : each));
}

/**
 * A box may show a value that the page has not taken. So where a request does not spell a value out, the search is sent
 * once without that field. If request and answer are then the same, the value was not set.
 */
export async function doubtsAboutValues(scope: TaskScope, query: ListQuery, list: ResultList): Promise<Doubt[]> {
  const { printsWithout } = scope.habits;
  const { submission, current } = list;
  if (!submission || scope.isTrial) return [];
  const print = searchPrint(submission, current);
  const unseen = unseenSettings(query.settings, submission);
  const unproven = unseen.filter(([field]) => !printsWithout.has(field));
  for (const setting of unproven) {
    const [field] = setting;
    const without = await printOf(
      scope,
      query,
      query.settings.filter((each) => each !== setting),
    );
    const other = without === print ? withOtherValue(query, setting) : undefined;
    if (without === print && (!other || (await printOf(scope, query, other)) === print)) return [valueNotSet(setting)];
    printsWithout.set(field, without === print ? 'same' : without);
  }
  if (unproven.length > 0) throw new StaleSessionError('another search was tried in between');
  return unseen.filter(([field]) => printsWithout.get(field) === print).map(valueNotSet);
}
