import type { Element } from 'domhandler';
import { isBlank, readFields, type Reading } from '../read/fields.js';
import { jsonRows } from '../read/json.js';
import { dialogShowing, locateVisible } from '../dom/locate.js';
import { readRows, type Row } from '../read/rows.js';
import { textOf } from '../dom/text.js';
import { readTotal } from '../read/total.js';
import { contains } from '../dom/tree.js';
import type { Total } from '../model/finding.js';
import { Halt } from '../model/halt.js';
import type { Setting } from '../model/task.js';
import { asksForPassword, isSignedIn } from '../session/browser/entry.js';
import { saysSomething, showsSign } from '../session/refusal.js';
import type { View } from '../session/session.js';
import type { Locator } from '../template/template.js';
import { readContext, type Job } from './job.js';

/** How a submit or a page turn ended. A refusal never gets this far: the session stops at it. */
export type Outcome =
  | { kind: 'signed out' | 'empty' | 'download' | 'unknown' }
  | { kind: 'rejected'; message: string }
  | { kind: 'capped' | 'rows' }
  | { kind: 'single hit'; level: number };

/** A view of the results, read. */
export interface ResultPage {
  view: View;
  outcome: Outcome;
  rows: Row[];
  total: Total | null;
  /** False while a `ready` sign is still awaited. */
  isReady: boolean;
}

export const elementOf = ({ item }: Row): Element | undefined => ('node' in item ? (item.node as Element) : undefined);

export function isSignedOut({ template: { login } }: Job, view: View): boolean {
  if (!login || view.isReplayed || view.file || isSignedIn(view.page, login)) return false;
  // A window that the site opens for its results often has none of the site's frame around it.
  return !view.isPopup || asksForPassword(view.page);
}

/** The detail page that a search went straight to, if it did: its fields must give the key. */
function singleHit(job: Job, view: View, settings: Setting[]): number | undefined {
  const { results, details } = job.template;
  const context = readContext(job, view.page, settings);
  const level = details.findIndex(({ fields }) => {
    const { fields: values }: Reading = readFields(fields, { node: view.page.root }, context);
    const required = Object.keys(fields).filter((name) => !fields[name]!.optional && !fields[name]!.download);
    const isInput = (name: string): boolean => results!.fields[name]?.source.kind === 'input';
    const telling = results!.key.filter((name) => !isInput(name));
    const needed = telling.length > 0 ? telling : required;
    return (
      needed.length > 0 &&
      needed.every((name) => !isBlank(values[name])) &&
      (telling.length === 0 || required.some((name) => fields[name]!.source.kind !== 'url' && !isBlank(values[name])))
    );
  });
  return level < 0 ? undefined : level;
}

export function readResults(job: Job, view: View, settings: Setting[]): ResultPage {
  const results = job.template.results!;
  const { page, json } = view;
  const context = readContext(job, page, settings);
  const last = results.response && json !== undefined ? jsonRows(json, results.rows) : undefined;
  const listed = last && [
    ...(view.earlierJson ?? []).flatMap((earlier) => jsonRows(earlier, results.rows) ?? []),
    ...last,
  ];
  const rows = results.response
    ? (listed ?? []).map((row) => ({ item: { json: row }, ...readFields(results.fields, { json: row }, context) }))
    : readRows(results, context);
  const root = results.response ? { json: json ?? null } : { node: page.root };
  const stated = results.total ? readTotal(results.total, root, context) : null;
  if (stated && 'problem' in stated && rows.length > 0)
    throw new Halt('unexpected', `${job.template.places['results.rows']}  ${stated.problem}`);
  const total = stated && 'count' in stated ? stated : null;

  /** A record may hold any words, so a sign inside one is no sign. */
  const signText = (sign: Locator | undefined): string | undefined => {
    if (!sign) return undefined;
    const shown = locateVisible(page, sign).filter(
      (each) => !rows.some((row) => 'node' in row.item && contains(row.item.node, each)),
    );
    const [first] = shown.filter(saysSomething);
    return dialogShowing(page, sign) ?? (first && (textOf(first) || sign));
  };
  const isEmpty =
    showsSign(page, results.empty) || (total?.precision === 'exact' && total.count === 0) || listed?.length === 0;

  function classify(): Outcome {
    if (view.file) return { kind: 'download' };
    if (isSignedOut(job, view)) return { kind: 'signed out' };
    if (signText(results.capped)) return { kind: 'capped' };
    const message = signText(results.rejected);
    if (message) return { kind: 'rejected', message };
    if (rows.length > 0) return { kind: 'rows' };
    if (isEmpty) return { kind: 'empty' };
    const level = view.status < 400 ? singleHit(job, view, settings) : undefined;
    return level === undefined ? { kind: 'unknown' } : { kind: 'single hit', level };
  }

  const outcome = classify();
  const isReady =
    outcome.kind !== 'rows' ||
    !results.ready ||
    Boolean(view.isReplayed) ||
    locateVisible(page, results.ready).length > 0;
  return { view, outcome, rows, total, isReady };
}
