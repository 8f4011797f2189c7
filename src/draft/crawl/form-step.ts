// A crawl goes through a form one step a task: first the draft, then each query. What one step hands the next is plain
// JSON, so a kill costs only the step that was under way.
import { Outbox } from '../../harvest/outbox.js';
import type { TaskScope } from '../../harvest/scope.js';
import { DisallowedError, NonRetryableError, RetryableError } from '../../model/errors.js';
import { counted } from '../../model/figures.js';
import type { CrawlFormFinding, Finding, FormEnding } from '../../model/finding.js';
import { Halt, UsageError } from '../../model/halt.js';
import type { CrawlFormTask, OptionsTask, QueryTask } from '../../model/task.js';
import { Planner } from '../../plan/planner.js';
import { newHabits, type SiteHabits } from '../../read/checks/habits.js';
import { PageReader } from '../../read/reader.js';
import type { FormBudget, Template } from '../../template/template.js';
import { askForm } from './ask-form.js';
import { draftForm, type FormDraft } from './draft-form.js';

/** A form that fails this many queries in a row is spared the rest. */
const MOST_FAILURES_IN_A_ROW = 5;

interface FormState {
  draft: FormDraft;
  today: string;
  /** How each task of the plan has ended so far. The planner is rebuilt from them. */
  findings: Finding[];
  pages: number;
  /** The first query that the site failed to answer. */
  failure?: string;
}

/** For each crawl in this process, what each form's pages have shown to be normal. */
const habitsOfForms = new WeakMap<SiteHabits, Map<string, SiteHabits>>();

/** The crawl's scope for work whose rows are no records, and whose warnings concern no template of the user's. */
function withoutRecords(scope: TaskScope): TaskScope {
  const context = { signal: scope.context.signal, held: async () => new Map(), deliver: async () => undefined };
  const settings = { ...scope.settings, capture: false, defersRecords: false };
  return { ...scope, context, settings, hooks: undefined, storedPages: undefined, outbox: new Outbox(context) };
}

function scopeOfForm(scope: TaskScope, task: CrawlFormTask, draft: FormDraft): TaskScope {
  const { resultsPath: _, ...keys } = draft;
  const template: Template = { ...scope.template, ...keys, start: [task.url], details: [], archive: 'none' };
  const known = habitsOfForms.get(scope.habits) ?? new Map<string, SiteHabits>();
  // The trials have filled the form in, so a page without it is a passing fault.
  const habits = known.get(task.form) ?? { ...newHabits(template), hasFilledForm: true };
  habitsOfForms.set(scope.habits, known.set(task.form, habits));
  return { ...withoutRecords(scope), template, habits, reader: new PageReader(template) };
}

/** A form that cannot be drafted ends here. One that the site fails to answer is a gap, and a refusal stops the host. */
function endingOfDraft(error: unknown): FormEnding {
  const cause = error instanceof Halt ? error.cause : error;
  const isForbidden = cause instanceof DisallowedError || (cause instanceof RetryableError && cause.status === 403);
  if (isForbidden) return { kind: 'nothing', note: `It may not be sent: ${cause.message}` };
  if (error instanceof UsageError)
    return { kind: 'partial', note: `Its queries could not be drafted: ${error.message}` };
  const hasNoPage = error instanceof Halt && error.status === 'failed' && cause instanceof Error;
  throw hasNoPage ? new NonRetryableError(error.message, { cause }) : error;
}

async function firstStep(scope: TaskScope, task: CrawlFormTask): Promise<CrawlFormFinding> {
  try {
    const { draft, ...tried } = await draftForm(withoutRecords(scope), task);
    const today = new Intl.DateTimeFormat('sv-SE', { timeZone: scope.template.timezone }).format();
    const state = draft && JSON.stringify({ draft, today, findings: [], pages: 0 } satisfies FormState);
    return { kind: 'form', ...tried, state };
  } catch (error) {
    return { kind: 'form', links: [], queries: 0, ending: endingOfDraft(error) };
  }
}

function spent(budget: string, key: keyof FormBudget): FormEnding {
  return { kind: 'partial', note: `It has more than ${budget} could reach; \`forms.${key}\` allows more` };
}

function endingOfPlan(planner: Planner): FormEnding {
  const { gaps, coverage, basis } = planner.account();
  const [gap] = gaps;
  if (gap)
    return {
      kind: 'partial',
      note: `${counted(gaps.length, 'query', 'queries')} fell short. ${gap.query}: ${gap.reason}`,
    };
  if (coverage === undefined) return { kind: 'whole', note: basis ?? 'every query was read to its end' };
  return { kind: 'partial', note: `Its queries reached about ${Math.floor(coverage * 100)}% of its results` };
}

/** Why no more is asked although the plan goes on, if that is so. */
function earlyEnding({ findings, pages }: FormState, budget: FormBudget): FormEnding | undefined {
  const last = findings.slice(-MOST_FAILURES_IN_A_ROW).filter((finding) => finding.kind === 'failed');
  if (last.length === MOST_FAILURES_IN_A_ROW)
    return { kind: 'partial', note: `${last.length} queries in a row failed: ${last[0]!.reason}` };
  if (pages >= budget.maxPages) return spent(counted(budget.maxPages, 'page'), 'maxPages');
  const queries = findings.filter(({ kind }) => kind !== 'options').length;
  return queries >= budget.maxQueries ? spent(counted(budget.maxQueries, 'query', 'queries'), 'maxQueries') : undefined;
}

async function nextStep(crawlScope: TaskScope, task: CrawlFormTask, state: FormState): Promise<CrawlFormFinding> {
  const budget = crawlScope.template.crawl!.forms as FormBudget;
  const scope = scopeOfForm(crawlScope, task, state.draft);
  const planner = new Planner(scope.template, { today: state.today });
  for (const finding of state.findings) planner.learn(planner.next()!, finding);
  const planned = planner.next() as OptionsTask | QueryTask;

  const limits = { resultsPath: state.draft.resultsPath, mostPages: budget.maxPages - state.pages };
  const { finding, links, pages, isSiteAtFault } = await askForm(scope, planned, limits);
  const isAudit = planned.kind === 'query' && planned.isAudit;
  if (isSiteAtFault && !isAudit && finding?.kind === 'failed') state.failure ??= finding.reason;
  state.pages += pages;
  if (finding) {
    state.findings.push(finding);
    planner.learn(planned, finding);
  }
  const next = finding ? planner.next() : planned;
  const stop = next && earlyEnding(state, budget);
  // The audits only check what has been read, so a budget that ends among them has cut nothing off.
  const isRead = !next || (stop && next.kind === 'query' && next.isAudit);
  const ending = isRead ? endingOfPlan(planner) : stop;
  const step = { kind: 'form', links, queries: Number(planned.kind === 'query') } as const;
  if (!ending) return { ...step, state: JSON.stringify(state) };
  return { ...step, ending: state.failure ? { kind: 'failed', note: state.failure } : ending };
}

/** Takes the next step through a form, and gives the links of the results that it saw. */
export function takeFormStep(scope: TaskScope, task: CrawlFormTask): Promise<CrawlFormFinding> {
  return task.state ? nextStep(scope, task, JSON.parse(task.state) as FormState) : firstStep(scope, task);
}
