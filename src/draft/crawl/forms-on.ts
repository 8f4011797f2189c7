import { isHarmless } from '../../detect/forms/harmless.js';
import type { DetectedForm, FormControl } from '../../detect/forms/forms.js';
import { absolute } from '../../dom/address.js';
import { outlineOf } from '../../dom/outline.js';
import type { Snapshot } from '../../model/snapshot.js';
import { isShown, isSiteWide, searchForms } from '../search-form.js';

const NAMES_KEPT = 12;
const WORD = /^[A-Za-z][a-z_:-]{1,19}$/;
const PASSING = /^(?:|utm_.*|sort.*|order.*|dir|lang|locale|submit|.*token|.*nonce)$/i;

/** One script may serve several searches, told apart by a word in the address or a hidden field. Tokens are no words. */
function fixedWords(page: Snapshot, { element, fields }: DetectedForm, action: URL): string[][] {
  const pairOf = ({ element: { attribs } }: FormControl): string[] => [attribs.name ?? '', attribs.value ?? ''];
  const filledIn = new Set(fields.filter(isShown).map((field) => pairOf(field)[0]));
  const { searchParams } = element.attribs.action ? action : new URL(page.url);
  const pairs = [...searchParams, ...fields.filter(({ kind }) => kind === 'hidden').map(pairOf)];
  const words = pairs.filter(
    ([name = '', value = '']) => WORD.test(value) && !filledIn.has(name) && !PASSING.test(name),
  );
  return [...new Map(words as [string, string][])].sort(([a], [b]) => (a < b ? -1 : 1));
}

/**
 * A form as an address: where it is sent, and after the # the names of its fields. The same form on another page has the
 * same one.
 */
function addressOf(page: Snapshot, form: DetectedForm): string | undefined {
  const { element, fields, submit } = form;
  const action = (submit?.attribs.formaction ?? element.attribs.action)?.replace(/#.*/s, '').trim();
  const ownPage = isSiteWide(form) ? '/' : new URL(page.url).pathname;
  const url = URL.parse(action ? (absolute(page, element, action) ?? '') : ownPage, page.url);
  if (!url) return undefined;
  // A form whose action is a script is sent to wherever that says, which the gate then judges.
  const target = /^https?:$/.test(url.protocol) ? url : new URL(ownPage, page.url);
  target.pathname = target.pathname.replace(/;jsessionid=[^/;]*/i, '');
  target.search = isSiteWide(form) ? '' : String(new URLSearchParams(fixedWords(page, form, url)));
  const names = fields.filter(isShown).map(({ element: { attribs }, label }) => attribs.name ?? label ?? '');
  target.hash = `form:${[...new Set(names)].slice(0, NAMES_KEPT).join()}`;
  return target.href;
}

/** The forms of a page that a crawl may send, by their addresses. */
export function formsOn(page: Snapshot): Map<string, DetectedForm> {
  const forms = new Map<string, DetectedForm>();
  for (const form of searchForms(page)) {
    const address = isHarmless(form, outlineOf(page)) ? addressOf(page, form) : undefined;
    if (address && !forms.has(address)) forms.set(address, form);
  }
  return forms;
}
