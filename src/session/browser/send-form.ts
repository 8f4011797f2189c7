import { FormFiller, runStep } from '../../forms/filler.js';
import { inMemory } from '../../gate/spool.js';
import { isNewDocument, type Page } from '../../model/page.js';
import type { Search, SearchResult } from '../session.js';
import type { TabDriver } from './driver.js';

export interface SentForm {
  /** Its `before` holds whether or not the results came into the form's document. */
  result: SearchResult;
  /** What the submit alone set off. */
  submitted: Page;
  /** Whether filling the form made requests. */
  hasRequested: boolean;
  scripted: FormFiller['scripted'];
}

/** Fills the form that a tab shows, sends it, and takes the `after` steps. Together those actions give one page. */
export async function sendForm(
  driver: TabDriver,
  search: Search,
  isReused: boolean,
  submit: (filler: FormFiller) => Promise<Page>,
): Promise<SentForm> {
  const { settings, hasRows = () => true } = search;
  const form = search.form!;
  const opened = driver.page;
  const filler = new FormFiller(driver, form);
  await filler.fill(settings);
  if (!isReused && form.submit !== 'none') await filler.checkSplitFields();
  const filled = driver.page;
  const { hasRequested, lastExchanges } = filler;
  const submitted = await submit(filler);
  for (const step of form.after) await runStep(driver, hasRows(driver.page) ? step : { ...step, optional: true });

  const sentByField = submitted === filled ? lastExchanges : [];
  const stages = [...new Set([filled, submitted, driver.page])].filter((stage) => stage !== opened);
  const page = {
    ...driver.page,
    ...(submitted.file && { file: await inMemory(submitted.file) }),
    exchanges: [...new Set([...sentByField, ...stages.flatMap(({ exchanges }) => exchanges)])],
  };
  // An app may load all its records as it opens, and filter them without another request.
  if (page.json === undefined && page.exchanges.length === 0 && !isReused) {
    page.json = opened.json;
    page.earlierJson = opened.earlierJson;
  }
  const { scripted, hasChangedFields, submittedBy } = filler;
  const result = {
    page,
    opened: isReused ? undefined : opened,
    filled,
    before: [opened, filler.beforeLastChange ?? opened, filled].filter(({ dom }) => dom !== page.dom),
    isReused,
    hasChangedFields,
    submittedBy,
    scripted: [...scripted].flatMap(([field, way]) => (way === 'typed' && isNewDocument(submitted) ? [] : field)),
    requests: (submitted === filled ? sentByField : submitted.exchanges).map(({ request }) => request),
  };
  return { result, submitted, hasRequested, scripted };
}
