import { textOf } from '../../dom/text.js';
import type { LateFlaw } from '../../model/finding.js';
import type { Value } from '../../model/record.js';
import { isBlank, isFromSite } from '../fields.js';
import { describeDoubt, type Doubt } from './check.js';
import type { SeenDetail } from './seen.js';

const check = 'agrees-with-row';
/** A shorter key is found on any page. */
const SHORTEST_KEY = 3;

const squeezed = (value: Value | undefined): string =>
  (typeof value === 'string' ? value : JSON.stringify(value)).toLowerCase().replace(/[^\p{L}\p{N}]+/gu, '');

/** For each field that the row and its page both show, whether they agree. A row may cut a long text short. */
function compareWithRow({ current, known, template }: SeenDetail): [field: string, agrees: boolean][] {
  const { fields } = template.details[current.level]!;
  return Object.entries(current.fields).flatMap(([name, value]): [string, boolean][] => {
    if (isBlank(value) || isBlank(known[name]) || !isFromSite(fields[name]!)) return [];
    const inRow = squeezed(known[name]);
    const onPage = squeezed(value);
    const isCutShort = !template.results!.key.includes(name) && (onPage.includes(inRow) || inRow.includes(onPage));
    return [[name, inRow === onPage || isCutShort]];
  });
}

/** Whether the page's text holds the row's key. Undefined if that would tell nothing. */
function showsKey({ current, known, template, habits }: SeenDetail): boolean | undefined {
  const parts = template.results!.key.flatMap((name) => (isBlank(known[name]) ? [] : squeezed(known[name])));
  const telling = parts.filter(({ length }) => length >= SHORTEST_KEY);
  if (telling.length === 0 || habits.details[current.level]!.showsKey.isRuledOut) return undefined;
  const text = squeezed(textOf(current.page.dom.root, true));
  return telling.every((part) => text.includes(part));
}

const lacksKey = (url: string, key: string[]): string =>
  `${url} does not show its row's ${key.join(' and ')}, as the other records' pages do`;

/** A detail page must be that of its row. */
export function agreesWithRow(seen: SeenDetail): Doubt | undefined {
  const { current, known, template, habits } = seen;
  const profile = habits.details[current.level]!;
  const { url } = current.page.dom;
  const { key } = template.results!;
  const differing = compareWithRow(seen).flatMap(([name, agrees]) =>
    agrees || profile.agrees.get(name) === false ? [] : name,
  );
  const field = differing.find((name) => key.includes(name)) ?? differing[0];
  if (field !== undefined) {
    const message = `${url} shows ${field} as ${JSON.stringify(current.fields[field])}, and its row as ${JSON.stringify(known[field])}`;
    // A site may spell a value in two ways, and any value but the key may have changed since the list was drawn.
    const isContained = squeezed(current.fields[field]).includes(squeezed(known[field]));
    const isOtherRecord = key.includes(field) && !isContained && profile.agrees.has(field);
    return { check, message, ifRepeated: isOtherRecord ? 'gap' : 'accept' };
  }
  if (!profile.showsKey.hasBeenSeen || showsKey(seen) !== false) return undefined;
  return { check, message: lacksKey(url, key), ifRepeated: profile.showsKey.isUsual ? 'gap' : 'accept' };
}

/** Takes in a believed page. Gives a flaw for an earlier one that lacked its key, once that is known to be odd. */
export function learnAgreement(seen: SeenDetail, rowId: string | undefined): LateFlaw[] {
  const { current, template, habits } = seen;
  const profile = habits.details[current.level]!;
  for (const [name, agrees] of compareWithRow(seen))
    profile.agrees.set(name, agrees && profile.agrees.get(name) !== false);
  const hasKey = showsKey(seen);
  if (hasKey) return profile.showsKey.noteHaving();
  const { url } = current.page.dom;
  const flaw = `detail page: ${describeDoubt({ check, message: lacksKey(url, template.results!.key) })}`;
  if (hasKey === false) profile.showsKey.noteLacking(rowId ?? url, { rowId, flaw });
  return [];
}
