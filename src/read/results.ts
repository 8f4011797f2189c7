import { hash } from 'node:crypto';
import { dialogShowing, locateVisible } from '../dom/locate.js';
import { textOf } from '../dom/text.js';
import { contains } from '../dom/tree.js';
import type { Total } from '../model/finding.js';
import { Halt } from '../model/halt.js';
import type { Page } from '../model/page.js';
import { isJsonPath, type Detail, type Field, type Locator, type Results } from '../template/template.js';
import { fieldContext, type ReadOptions } from './context.js';
import { offersExport, readExportRows } from './export.js';
import { isBlank, readFields, type ReadContext } from './fields.js';
import { identifyRow, siteId, type IdentifiedRow } from './identity.js';
import { jsonRows, jsonSign } from './json.js';
import { signatureOfAll, withRows } from './passed-rows.js';
import { readRows, type Row } from './rows.js';
import { isSignedOut, saysSomething } from './signs.js';
import { readTotal } from './total.js';

/** How a submit or a page turn ended. A refusal never gets this far: the session stops at it. */
export type Outcome =
  | { kind: 'rows' | 'capped' | 'empty' | 'signed out' | 'download' | 'unknown' }
  | { kind: 'rejected'; message: string }
  /** The search went straight to the page of its only record, at this level of `detail`. */
  | { kind: 'single hit'; level: number };

/** A page of results, read. */
export interface ResultPage {
  page: Page;
  outcome: Outcome;
  rows: IdentifiedRow[];
  total: Total | null;
  /** False while a `ready` sign is still awaited. */
  isReady: boolean;
  /** Equal for two pages with the same outcome and the same rows. */
  signature: string;
}

/** The rows of the JSON replies; undefined if the last one lacks the list, which an empty list does not. */
function readJsonRows({ json, earlierJson = [] }: Page, results: Results, context: ReadContext): Row[] | undefined {
  const last = json === undefined ? undefined : jsonRows(json, results.rows);
  if (!last) return undefined;
  const earlier = earlierJson.flatMap((reply) => jsonRows(reply, results.rows) ?? []);
  return [...earlier, ...last].map((row) => ({
    item: { json: row },
    ...readFields(results.fields, { json: row }, context),
  }));
}

function listedRows(page: Page, results: Results, context: ReadContext): Row[] | undefined {
  if (results.export) return readExportRows(page, results, context);
  return results.response ? readJsonRows(page, results, context) : readRows(results, context);
}

/** Whether a page is the record that `detail` describes: it must give the key, or with no key every required field. */
function isRecordPage({ fields }: Detail, results: Results, context: ReadContext): boolean {
  const values = readFields(fields, { node: context.page.root }, context).fields;
  const isFilled = (name: string): boolean => !isBlank(values[name]);
  const isOfFile = ({ download, source }: Field): boolean => download || source.kind === 'textOf';
  const required = Object.keys(fields).filter((name) => !fields[name]!.optional && !isOfFile(fields[name]!));
  const keyFromSite = results.key.filter((name) => results.fields[name]?.source.kind !== 'input');
  if (keyFromSite.length === 0) return required.length > 0 && required.every(isFilled);
  // Any page has an address, so a key of `page: url` proves nothing by itself.
  const showsValue = required.some(
    (name) => !['url', 'fetchedAt'].includes(fields[name]!.source.kind) && isFilled(name),
  );
  return showsValue && keyFromSite.every(isFilled);
}

/** What a sign says, if it shows. A record may hold any words, so a match inside one is no sign. */
function signText({ dom, json }: Page, sign: Locator | undefined, rows: IdentifiedRow[]): string | undefined {
  if (!sign) return undefined;
  if (isJsonPath(sign)) return jsonSign(json, sign);
  const outsideRows = locateVisible(dom, sign).filter(
    (match) => !rows.some(({ element }) => element && contains(element, match)),
  );
  const shown = outsideRows.find(saysSomething);
  return dialogShowing(dom, sign) ?? (shown && (textOf(shown) || sign));
}

/** The first outcome that holds wins. `countsNone` says that a total of 0 or an empty JSON list or export was found. */
function outcomeOf(page: Page, rows: IdentifiedRow[], countsNone: boolean, options: ReadOptions): Outcome {
  const { template } = options;
  const results = template.results!;
  if (page.file && results.export !== 'submit') return { kind: 'download' };
  if (isSignedOut(page, template.login)) return { kind: 'signed out' };
  if (signText(page, results.capped, rows)) return { kind: 'capped' };
  const message = signText(page, results.rejected, rows);
  if (message) return { kind: 'rejected', message };
  if (rows.length > 0) return { kind: 'rows' };
  if (countsNone || signText(page, results.empty, [])) return { kind: 'empty' };
  if (offersExport(page, results)) return { kind: 'rows' };
  if (page.status >= 400) return { kind: 'unknown' };
  const level = template.details.findIndex((detail) => isRecordPage(detail, results, fieldContext(page, options)));
  return level < 0 ? { kind: 'unknown' } : { kind: 'single hit', level };
}

export function readResults(page: Page, options: ReadOptions): ResultPage {
  const { template } = options;
  const results = template.results!;
  const context = fieldContext(page, options);
  const listed = listedRows(page, results, context);
  const rows = (listed ?? []).map((row) => identifyRow(row, page.dom, template));

  const root = results.response ? { json: page.json ?? null } : { node: page.dom.root };
  const stated = results.total ? readTotal(results.total, root, context) : null;
  if (stated && 'problem' in stated && rows.length > 0)
    throw new Halt('unexpected', `${template.places['results.rows']}  ${stated.problem}`);
  const total = stated && 'count' in stated ? stated : null;

  const isEmptyList = (results.response ?? results.export) !== undefined && listed?.length === 0;
  const isZeroTotal = total?.precision === 'exact' && total.count === 0;
  const outcome = outcomeOf(page, rows, isEmptyList || isZeroTotal, options);
  const awaitedSign = outcome.kind === 'rows' && !page.isJsonOnly ? results.ready : undefined;
  const isReady = !awaitedSign || locateVisible(page.dom, awaitedSign).length > 0;
  const signature = page.passedRows
    ? signatureOfAll(outcome.kind, withRows(page.passedRows, rows, template))
    : hash('md5', [outcome.kind, ...rows.map((row) => siteId(row, template))].join('\n'), 'base64');
  return { page, outcome, rows, total, isReady, signature };
}
