import { textBeside } from './captions.js';
import type { Control } from './control.js';
import { realOptions } from './prompts.js';
import { identifierWords, plain, wordPattern } from '../wording.js';

export type ControlDomain = 'options' | 'date' | 'number' | 'text' | 'flag';

export interface FormControl extends Control {
  /** In a search form, whether it takes the words sought or narrows the results. */
  role: 'query' | 'filter' | 'other';
  /** Set if it is no filter: it changes how results are shown, or (`mode`) how and where a box's text is matched. */
  purpose?: 'sort' | 'pageSize' | 'mode';
  domain: ControlDomain;
  /** In Unicode tokens, where the page tells it. */
  dateFormat?: string;
}

const DATE = wordPattern(
  'dates?|datepicker|flatpickr|dob|check ?(?:in|out)|arrival|departure date|[a-z]*datum|fecha|дата|日期|时间|時間|日付|年月日|날짜',
  '(?:start|end|from|to|begin)date|date(?:from|to|start|end)',
);
const NUMBER = wordPattern(
  'price|amount|cost|year|age|quantity|qty|min(?:imum)?|max(?:imum)?|preis|jahr|prix|annee|precio|ano|prezzo|anno|цена|год',
  '(?:min|max)(?:price|year)|价格|金额|年份|価格',
);
const SORT = wordPattern(
  'sort(?:ing|ed|by|order|field|dir)?|order ?by|ordering|sortier[a-z]*|trier|tri|ordenar|orden|ordina(?:mento)?|sorteer|sortuj',
  'сортиров[а-я]*|排序|並び|정렬',
);
const ORDERS = wordPattern(
  'relevance|newest|oldest|ascending|descending|asc|desc|a-z|z-a|low to high|relevanz|pertinence',
);
const PAGE_SIZE = wordPattern(
  'per ?page|page ?size|page ?length|hitsperpage|limit|rows|length|entries|results|rpp|num|size|show|display|count',
  'pro seite|par page|por pagina|per pagina|на странице|每页|每頁|表示件数',
);
const MOST_MODES = 15;
const OPERATOR =
  /^(?:[<>!=~≤≥≠]{1,2}|and|or|not|(?:not )?like\b.*|is(?: not)?(?: null| empty)?|equals?(?: to)?|between|(?:greater|less) than.*)$|contains?\b|(?:begins|starts|ends)(?: with|$)|^exact|phrase|(?:all|any) (?:of the |these )?words|regex|enthalt|beginnt mit|模糊|精确|包含|等于/;
const SCOPE =
  /^(?:by |in )?(?:titles?|authors?|subjects?|key ?words?|full ?text|all fields|any field|anywhere|grep|committer|isbn|titel|autor)$|^(?:标题|作者|全文|关键词)$/;
const MODE = wordPattern('operator|op|match|mode|search ?(?:type|by|in|field)|scope');
/** The letters for year and day differ by language: jjjj and tt in German, aaaa and jj in French. */
const DATE_HINT =
  /(?<![a-z])(?:(yyyy|aaaa|jjjj|rrrr|гггг)([-/.])(mm|мм)\2(dd|jj|tt|gg|дд)|(mm|dd|jj|tt|gg|дд)([-/.])(mm|dd|мм)\6(y{2,4}|a{2,4}|jjjj|rrrr|гггг))(?![a-z])/;
const DATE_VALUE = /^(?:\d{4}([-/.])\d\d\1\d\d|(\d\d)([-/.])(\d\d)\3\d{4})$/;

/** All that a control is called, in the page and in its markup, as `plain` words. */
export function wordsOf({ names }: Control): string {
  return names.map(identifierWords).join(' | ');
}

function formatOfHint(hint: string): string | undefined {
  const match = DATE_HINT.exec(plain(hint));
  if (!match) return undefined;
  const [, , isoMark, , , first, mark, , year] = match;
  if (isoMark) return ['yyyy', 'MM', 'dd'].join(isoMark);
  return [...(first === 'mm' ? ['MM', 'dd'] : ['dd', 'MM']), year?.length === 2 ? 'yy' : 'yyyy'].join(mark);
}

function formatOfValue(value: string): string | undefined {
  const [, isoMark, first, mark, second] = DATE_VALUE.exec(value) ?? [];
  if (isoMark) return ['yyyy', 'MM', 'dd'].join(isoMark);
  if (mark === '.' || Number(first) > 12) return ['dd', 'MM', 'yyyy'].join(mark);
  return Number(second) > 12 ? ['MM', 'dd', 'yyyy'].join(mark) : undefined;
}

function dateFormatOf({ element, backing, names }: Control): string | undefined {
  const { attribs } = backing ?? element;
  if (attribs.type === 'date') return 'yyyy-MM-dd';
  if (attribs.type === 'month') return 'yyyy-MM';
  const after = textBeside(element, 'next').text;
  const hint = formatOfHint(
    [attribs['data-date-format'], attribs['data-format'], ...names, attribs.value, after.slice(0, 24)].join(' '),
  );
  return hint ?? formatOfValue(attribs.value ?? '') ?? formatOfValue(attribs.placeholder ?? '');
}

function domainOf(control: Control): Pick<FormControl, 'domain' | 'dateFormat'> {
  if (control.kind === 'select' || control.kind === 'radio') return { domain: 'options' };
  if (control.kind === 'checkbox') return { domain: 'flag' };
  if (control.kind !== 'text') return { domain: 'text' };
  const dateFormat = dateFormatOf(control);
  if (dateFormat) return { domain: 'date', dateFormat };
  const { type = '', inputmode = '', value = '', class: classes = '' } = control.element.attribs;
  const words = wordsOf(control);
  if (type === 'number' || type === 'range') return { domain: 'number' };
  if (type === 'search') return { domain: 'text' };
  // "Title, author or year" asks for words.
  const isBrief = (control.label ?? '').split(' ').length <= 4 && !/,| or /.test(control.label ?? '');
  if (type.startsWith('date') || DATE_VALUE.test(value) || /date ?picker|flatpickr|wdate/i.test(classes))
    return { domain: 'date' };
  if (isBrief && DATE.test(words)) return { domain: 'date' };
  return { domain: (isBrief && NUMBER.test(words)) || inputmode === 'decimal' ? 'number' : 'text' };
}

/** Operators, ways to match and places to look. Each is about some box's text, and alone selects nothing. */
function isMode(control: Control, words: string): boolean {
  const texts = control.options.map(({ text }) => plain(text));
  const operators = texts.filter((text) => OPERATOR.test(text)).length;
  if (operators >= 2 && operators >= texts.length / 3) return true;
  const scopes = texts.filter((text) => SCOPE.test(text)).length;
  return texts.length <= MOST_MODES && (scopes >= 2 || (MODE.test(words) && operators + scopes > 0));
}

function purposeOf(control: Control): FormControl['purpose'] {
  if (control.kind !== 'select' && control.kind !== 'radio') return undefined;
  const words = wordsOf(control);
  const texts = realOptions(control).map(({ text }) => plain(text));
  if (SORT.test(words) || texts.filter((text) => ORDERS.test(text) || SORT.test(text)).length >= 2) return 'sort';
  if (isMode(control, words)) return 'mode';
  const sizes = texts.map((text) => Number(/^\D{0,12}(\d{1,4})\D{0,20}$/.exec(text)?.[1]));
  const areSizes = sizes.length >= 2 && sizes.length <= 10 && sizes.every((size) => size % 5 === 0 || size % 6 === 0);
  const isUnnamed = control.label === null && texts.every((text) => /^\d{2,3}$/.test(text));
  return areSizes && (PAGE_SIZE.test(`${words} ${texts[0]}`) || isUnnamed) ? 'pageSize' : undefined;
}

/** Reads what a control takes. Its role depends on the form, and starts as `other`. */
export function describeField(control: Control): FormControl {
  const purpose = purposeOf(control);
  return { ...control, role: 'other', ...domainOf(control), ...(purpose && { purpose }) };
}
