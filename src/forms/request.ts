import { normalizeEncoding } from '@exodus/bytes/encoding.js';
import { percentEncodeAfterEncoding } from '@exodus/bytes/whatwg.js';
import type { Element } from 'domhandler';
import { findSubmit } from '../detect/forms/controls.js';
import { offersList } from '../detect/forms/faces.js';
import { absolute, addressOf } from '../dom/address.js';
import { declaredEncoding, isDecodable } from '../dom/parse.js';
import { textOf } from '../dom/text.js';
import { closest, descendants } from '../dom/tree.js';
import { header, type Request } from '../model/http.js';
import type { Setting } from '../model/task.js';
import type { Form } from '../template/template.js';
import { clickTarget } from './driver.js';
import { TemplateMismatchError } from '../model/errors.js';
import { controlNamed, controlNames, controlsOn, formOf, optionNamed, readFlag } from './naming.js';
import type { Page } from '../model/page.js';

/** What a browser escapes in form data, beside control characters and all that is not ASCII. */
const ESCAPED = ' !"#$%&\'()+,/:;<=>?@[\\]^`{|}~';
const POSTBACK = /^javascript:\s*__doPostBack\('([^'\\]*)',\s*'([^'\\]*)'\);?$/;

/** What each control is to send in place of what the markup gives it. */
type ControlValues = Map<Element, string[]>;

const typeOf = ({ name, attribs }: Element): string =>
  attribs.type?.toLowerCase() ?? (name === 'button' ? 'submit' : 'text');

function ownValues(control: Element): string[] {
  const { name, attribs, children } = control;
  if (name === 'textarea') return [children.map((child) => ('data' in child ? child.data : '')).join('')];
  if (name === 'select') {
    const options = descendants(control).filter((each) => each.name === 'option' && !('disabled' in each.attribs));
    const chosen = options.filter((option) => 'selected' in option.attribs);
    const sent = 'multiple' in attribs ? chosen : chosen.length > 0 ? chosen.slice(-1) : options.slice(0, 1);
    return sent.map((option) => option.attribs.value ?? textOf(option));
  }
  if (/^(checkbox|radio)$/.test(typeOf(control))) return 'checked' in attribs ? [attribs.value ?? 'on'] : [];
  return /^(submit|button|reset|image)$/.test(typeOf(control)) ? [] : [attribs.value ?? ''];
}

const opensElsewhere = ({ attribs }: Element): boolean => !/^(_self)?$/i.test(attribs.target ?? '');

const hasEscapedBytes = (text: string): boolean => /%[89a-f][\da-f]/i.test(text);

/** Where a page names no encoding, only the browser knows what bytes to send for anything but ASCII. */
function isSurelyRead(page: Page): boolean {
  const body = page.exchanges.at(-1)?.body;
  return body !== undefined && isDecodable(body, header(page, 'content-type'));
}

function submission(
  page: Page,
  form: Element | undefined,
  values: ControlValues,
  button?: Element,
): Request | undefined {
  const document = page.exchanges.at(-1);
  const action = form && absolute(page.dom, form, button?.attribs.formaction ?? (form.attribs.action || page.dom.url));
  if (
    !form ||
    !action ||
    !document?.body ||
    opensElsewhere(form) ||
    /multipart|plain/i.test(form.attribs.enctype ?? '')
  )
    return undefined;
  const accepted = form.attribs['accept-charset']
    ?.split(/[\s,]+/)
    .map(normalizeEncoding)
    .find(Boolean);
  const encoding = accepted ?? declaredEncoding(document.body, header(page, 'content-type'));
  const encode = (text: string): string =>
    percentEncodeAfterEncoding(
      encoding?.replace(/^utf-16.*/i, 'utf-8') ?? 'utf-8',
      text.replace(/\r\n?|\n/g, '\r\n'),
      ESCAPED,
      true,
    );
  if (button && typeOf(button) === 'submit') values.set(button, [button.attribs.value ?? '']);
  const data = descendants(form)
    .filter(
      ({ name, attribs }) => /^(input|select|textarea|button)$/.test(name) && attribs.name && !('disabled' in attribs),
    )
    .flatMap((control) =>
      (values.get(control) ?? ownValues(control)).map((value) => `${encode(control.attribs.name!)}=${encode(value)}`),
    )
    .join('&');
  if (hasEscapedBytes(action + data) && !(encoding && isSurelyRead(page))) return undefined;
  const url = action.replace(/#.*/s, '');
  if (form.attribs.method?.toLowerCase() !== 'post')
    return { url: `${url.replace(/\?.*/s, '')}?${data}`, method: 'GET', headers: {} };
  return { url, method: 'POST', headers: {}, body: Buffer.from(data) };
}

/** The request that a click sends, if the markup alone says: a link, a submit button or a postback. */
export function clickRequest(page: Page, element: Element, values: ControlValues = new Map()): Request | undefined {
  const target = closest(element, ({ name }) => name === 'a' || name === 'button' || name === 'input');
  if (!target) return undefined;
  if (target.name !== 'a') return submission(page, formOf(target), values, target);
  const url = addressOf(page.dom, target);
  if (/[^ -~]/.test(target.attribs.href ?? '') && !isSurelyRead(page)) return undefined;
  if (url)
    return /^https?:/.test(url) && !opensElsewhere(target)
      ? { url: url.replace(/#.*/s, ''), method: 'GET', headers: {} }
      : undefined;
  const [, source, argument] = POSTBACK.exec(target.attribs.href ?? '') ?? [];
  const form = formOf(target);
  if (!form || source === undefined) return undefined;
  for (const control of descendants(form)) {
    if (control.attribs.name === '__EVENTTARGET') values.set(control, [source]);
    if (control.attribs.name === '__EVENTARGUMENT') values.set(control, [argument!]);
  }
  return submission(page, form, values);
}

/** What the controls of a page would send for these settings. Gives nothing if the page cannot take them. */
export function valuesFor({ dom }: Page, form: Form, settings: Setting[]): ControlValues[] | undefined {
  try {
    return settings.map(([name, input]): ControlValues => {
      const control = controlNamed(dom, name, form.within, controlNames(form));
      const { kind, element, options } = control;
      // What a drop-down of a script sends for an option is not in the markup.
      if (kind === 'face' || offersList(control)) throw new TemplateMismatchError(name);
      if (kind === 'checkbox')
        return new Map([[element, readFlag(input, name) ? [element.attribs.value ?? 'on'] : []]]);
      if (kind !== 'select' && kind !== 'radio') {
        // The browser would cut or refuse a value that breaks the control's own rules.
        const { maxlength, pattern, min, max } = element.attribs;
        if (String(input).length > Number(maxlength ?? Infinity) || (pattern ?? min ?? max))
          throw new TemplateMismatchError(name);
        return new Map([[control.backing ?? element, [String(input)]]]);
      }
      const chosen = [input].flat().map((each) => optionNamed(control, each, name));
      if (kind === 'select')
        return new Map([[element, options.filter((option) => chosen.includes(option)).map(({ value }) => value)]]);
      return new Map(options.map((option) => [option.element, chosen.includes(option) ? [option.value] : []]));
    });
  } catch (error) {
    if (error instanceof TemplateMismatchError) return undefined;
    throw error;
  }
}

/** The request that submitting the template's form would send, going by a page's markup. */
export function searchRequest(page: Page, form: Form, settings: Setting[]): Request | undefined {
  const each = valuesFor(page, form, settings);
  const controls = controlsOn(page.dom, form).map(({ element }) => element);
  if (!each || !controls[0]) return undefined;
  const values: ControlValues = new Map(each.flatMap((some) => [...some]));
  const named = form.submit && form.submit !== 'enter';
  const button = named ? clickTarget(page.dom, form.submit!) : findSubmit(page.dom, controls);
  return button ? clickRequest(page, button, values) : submission(page, formOf(controls[0]), values);
}

export function isSameRequest(a: Request | undefined, b: Request | undefined): boolean {
  return a !== undefined && a.url === b?.url && a.method === b.method && String(a.body ?? '') === String(b.body ?? '');
}
