import type { Element } from 'domhandler';
import { isNativeButton, typeOf } from '../buttons.js';
import { wordsOf, type FormControl } from './fields.js';
import type { Group } from './groups.js';
import { COMMITMENT, SEARCH, SIDE_ACTION, SIGN_IN } from './words.js';
import { type Outline } from '../../dom/outline.js';
import { lineage } from '../../dom/tree.js';
import { saysAll } from './prompts.js';
import { readButton } from './submit.js';
import { identifierWords, markupWords, plain, shortText, wordPattern } from '../wording.js';

export interface Verdict {
  kind: 'search' | 'login' | 'other';
  /** Whether it is so surely a search that submitting it can do no harm. */
  sure: boolean;
}

const QUERY_NAME =
  /^(?:q|s|k|w|p|qs|qt|kw|wd|key|term|terms|text|words?|what|keys|str)$|search|query|keyword|srch|suche|busca|recherche/i;
const KEYWORDS = wordPattern(
  'key ?words?|stichwort|mots?[ -]cles?|palabras? claves?|looking for|关键[字词]|關鍵[字詞]|キーワード',
);
const EMAIL = wordPattern('[a-z]*e ?mail[a-z]*|mail|courriel|correo|почта|邮箱|メール');
export const PERSONAL = wordPattern(
  'your name|phone|telephone|tel|telefon[a-z]*|mobile|телефон|card number|cvv|qty|quantity|coupon|手机',
);
export const MESSAGE = wordPattern(
  'message|comments?|subject|enquiry|inquiry|feedback|nachricht|mensaje|сообщение|留言',
);
export const OTHER_PURPOSE = wordPattern(
  'newsletter|subscri[a-z]+|contact|kontakt|comments?|feedback|regist(?:er|ration)|sign ?up|cart|basket|checkout|poll|vote',
  'log ?in|sign ?in|password|forgot|recover[a-z]*|donat[a-z]+|paypal|currency|language|lang|locale|jump|calculator|upload',
);
const DISPLAY = wordPattern('show|view|display|list|results?|anzeigen|afficher|mostrar|показать|表示');
export const SEARCH_IN_CODE =
  /search|srch|suche|busca|busqueda|recherche|poisk|szukaj|zoek|ricerca|\bfind|filter|\bquery|\bresults?\b|lookup/;

export const looksLikeQuery = (field: FormControl): boolean => {
  const { name = '', type, class: classes = '', value = '', role } = field.element.attribs;
  const words = `${wordsOf(field)} ${plain(value)}`;
  return (
    type === 'search' ||
    role === 'searchbox' ||
    QUERY_NAME.test(name) ||
    SEARCH.test(words) ||
    KEYWORDS.test(words) ||
    /search/i.test(classes)
  );
};

export function isEmail(field: FormControl): boolean {
  const { type, value = '' } = field.element.attribs;
  return type === 'email' || EMAIL.test(`${wordsOf(field)} ${plain(value)}`);
}

/** "All" or "Any" makes sense only in a filter. */
const offersAll = ({ options }: FormControl): boolean => options[0] !== undefined && saysAll(options[0].text);

export function headingOf(box: Element, outline: Outline): string {
  const heading = outline.inside(box, 30).find(({ name }) => /^(?:h\d|legend|caption)$/.test(name));
  return heading ? plain(shortText(heading)) : '';
}

/** Weighs the signs of a search against those of a form that sends something. */
export function judgeForm(group: Group, fields: FormControl[], hasRange: boolean, outline: Outline): Verdict {
  const { element } = group;
  const boxes = fields.filter(({ kind }) => kind === 'text');
  const buttons = group.buttons
    .map((button) => readButton(button, outline))
    .filter(
      ({ element: button, says }) =>
        typeOf(button) !== 'reset' && says.length < 50 && (!SIDE_ACTION.test(says) || COMMITMENT.test(says)),
    );
  const say = (words: RegExp): boolean => buttons.some(({ says }) => words.test(says));
  const saysSearch = say(SEARCH);

  const passwords = boxes.filter(({ element: box }) => typeOf(box) === 'password').length;
  const own = `${markupWords(element)} ${identifierWords(`${element.attribs.name ?? ''} ${element.attribs.role ?? ''}`)}`;
  const action = identifierWords((element.attribs.action ?? '').replace(/^(?:https?:)?\/\/(?!search)[^/]*|\?.*/g, ''));
  if (passwords > 0 && !(saysSearch && boxes.some(looksLikeQuery) && !say(SIGN_IN))) {
    const signsUp = passwords > 1 || (!say(SIGN_IN) && (boxes.length > 3 || say(COMMITMENT)));
    return { kind: signsUp ? 'other' : 'login', sure: false };
  }

  const choices = fields.filter(({ kind, purpose }) => kind !== 'hidden' && (!purpose || purpose === 'mode'));
  const hasQuery = boxes.some((box) => looksLikeQuery(box) && !isEmail(box));
  const heading = headingOf(element, outline);
  const around = lineage(element, 3)
    .slice(1)
    .filter((box) => outline.size(box) < outline.size(element) + 30);
  const method = element.name === 'form' ? (element.attribs.method?.toLowerCase() ?? 'get') : undefined;
  const commits = buttons.some(
    ({ element: button, says }) => isNativeButton(button) && COMMITMENT.test(says) && !SEARCH.test(says),
  );
  const isPersonal = boxes.some((box) => PERSONAL.test(wordsOf(box)) || MESSAGE.test(wordsOf(box)));
  const asksEmail = boxes.some(isEmail);
  // Some search boxes are text areas, so that they can grow.
  const hasOperators = saysSearch && fields.some(({ purpose }) => purpose === 'mode');
  const isSearchArea = ({ attribs }: Element): boolean =>
    hasOperators ||
    (saysSearch && attribs.rows === '1') ||
    (boxes.length === 1 && /^(?:q|query)$|search/i.test(attribs.name ?? ''));
  const takesMessage = fields.some(
    ({ kind, element: box }) => kind === 'file' || (box.name === 'textarea' && !isSearchArea(box)),
  );

  const signs: [holds: boolean, weight: number][] = [
    [saysSearch, 4],
    [!saysSearch && buttons.some(({ code }) => SEARCH_IN_CODE.test(code)), 2.5],
    [hasQuery, 3],
    [SEARCH_IN_CODE.test(own), 2.5],
    [SEARCH_IN_CODE.test(action), boxes.length > 0 ? 2.5 : 4],
    [SEARCH.test(heading) || around.some((box) => SEARCH_IN_CODE.test(markupWords(box))), 1.5],
    [
      fields.some(
        (field) => field.kind !== 'text' && SEARCH_IN_CODE.test(identifierWords(field.element.attribs.name ?? '')),
      ),
      1,
    ],
    [method === 'get' && (boxes.length > 0 || choices.length > 1), 1],
    [hasRange, 2],
    [choices.some(offersAll), 1.5],
    [say(DISPLAY), 1.5],
    [fields.some(({ domain }) => domain === 'date') && choices.length > 1, 1],
    [boxes.length === 0 && choices.length < 2, -1.5],
    [choices.length === 0, -4],
    [asksEmail, saysSearch && boxes.length > 2 ? -1 : -4.5],
    [takesMessage, -4],
    [commits, saysSearch ? -1 : -3],
    [say(SIGN_IN) && !saysSearch, -2],
    [isPersonal, saysSearch ? -0.5 : -2],
    [OTHER_PURPOSE.test(`${own} ${action} ${heading}`), -2],
  ];
  const score = signs.reduce((sum, [holds, weight]) => sum + (holds ? weight : 0), 0);
  if (score < 2.5)
    return { kind: say(SIGN_IN) && boxes.length === 1 && !commits && !asksEmail ? 'login' : 'other', sure: false };
  const mayCommit =
    takesMessage ||
    passwords > 0 ||
    ((commits || isPersonal) && !saysSearch) ||
    (asksEmail && (method !== 'get' || boxes.length < 2));
  return { kind: 'search', sure: !mayCommit && (saysSearch || score >= 4 || (hasQuery && method !== 'post')) };
}
