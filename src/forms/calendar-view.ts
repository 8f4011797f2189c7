import { isText, type Element } from 'domhandler';
import { identifierWords } from '../detect/wording.js';
import { isOutOfSight, textInSight, textOf } from '../dom/text.js';
import { ancestors, childElements, closest, contains, descendants } from '../dom/tree.js';
import { monthsNamed } from './written-days.js';

const YEAR = /(?<!\d)\d{4}(?!\d)/g;
const BACK = /\b(prev(ious)?|left|back)\b|[«‹<←◀◄上前]/;
const ON = /\b(next|right|forward)\b|[»›>→▶►下次]/;
const BY_YEARS = /\b(years?|y|super|double|fast|d arrow)\b|[«»年]|<<|>>/;
const CONFIRMS = /^(ok|apply|done|confirm|übernehmen|valider|appliquer|aceptar|aplicar|[确確]\s?[定认認]|적용|확인)$/i;

/** A button that turns a calendar's month. */
export interface Arrow {
  element: Element;
  /** How many months it seems to move by. */
  months: number;
}

/** One month of a calendar, with the controls in its heading. */
export interface Panel {
  /** As `monthNumber` counts. */
  month: number;
  /** From the 1st. */
  days: Element[];
  arrows: Arrow[];
  /** A select or a text box that holds the year, and a select that holds the month. */
  yearControl?: Element;
  monthSelect?: Element;
}

/** What an open calendar shows. */
export interface CalendarView {
  panels: Panel[];
  confirm?: Element;
}

export const monthNumber = (year: number, month: number): number => year * 12 + month - 1;

function ownText(element: Element): string {
  const { name, attribs, children } = element;
  if (name === 'input') return attribs.value ?? '';
  if (name === 'option') return 'selected' in attribs ? textOf(element) : '';
  return children.map((child) => (isText(child) ? child.data : '')).join('');
}

/** Each run of numbers from 1 to the end of a month. The hours and minutes of a clock begin at 0. */
function monthsIn(elements: Element[]): Element[][] {
  const cells = elements.filter((each) => !/^(option|input)$/.test(each.name) && /^\s*\d\d?\s*$/.test(ownText(each)));
  const numbers = cells.map((cell) => Number(ownText(cell)));
  return cells.flatMap((_, start) => {
    if (numbers[start] !== 1 || numbers[start - 1] === 0) return [];
    let length = 1;
    while (numbers[start + length] === length + 1) length++;
    return length >= 28 && length <= 31 ? [cells.slice(start, start + length)] : [];
  });
}

/** The last year that a heading names, and the month nearest to it. */
function monthIn(heading: string, language: string | undefined): number | undefined {
  const year = [...heading.matchAll(YEAR)].at(-1);
  if (!year) return undefined;
  const numbered = [
    ...heading.matchAll(
      /(?<!\d)(\d\d?)\s*[月월]|(?<=\d{4}\s*[-/.]\s*)(\d\d?)(?!\d)|(?<!\d)(\d\d?)(?=\s*[-/.]\s*\d{4})/g,
    ),
  ];
  const words = numbered.length > 0 ? [] : [...heading.matchAll(/[\p{L}\p{M}]{2,}/gu)];
  const named =
    words.length > 0
      ? monthsNamed(
          words.map(([word]) => word),
          language,
        )
      : [];
  const found = [
    ...numbered.map((match) => ({ match, month: Number(match[1] ?? match[2] ?? match[3]) })),
    ...words.map((match, at) => ({ match, month: named[at] ?? 0 })),
  ].filter(({ month }) => month >= 1 && month <= 12);
  const distance = ({ index, 0: text }: RegExpExecArray): number =>
    index < year.index ? year.index - index - text.length : index - year.index - year[0].length;
  const [nearest] = found.sort((a, b) => distance(a.match) - distance(b.match));
  return nearest && monthNumber(Number(year[0]), nearest.month);
}

function wordsOn(element: Element): string {
  const parts = [element, ...descendants(element)].flatMap(({ attribs }) => [
    attribs.class,
    attribs.title,
    attribs['aria-label'],
  ]);
  return `${identifierWords(parts.join(' '))} ${textOf(element).toLowerCase()}`;
}

function arrowsAmong(heading: Element[], year: Element | undefined): Arrow[] {
  const isButton = ({ name, attribs }: Element): boolean => /^(button|a)$/.test(name) || attribs.role === 'button';
  const directionOf = (element: Element): number =>
    Number(ON.test(wordsOn(element))) - Number(BACK.test(wordsOn(element)));
  const isArrow = (element: Element): boolean => {
    const text = textInSight(element);
    const isWordless = !/[\p{L}\p{N}]/u.test(text);
    const saysDirection =
      text.length < 16 && !/\d/.test(text) && (ON.test(text.toLowerCase()) || BACK.test(text.toLowerCase()));
    if (!isWordless && !saysDirection) return false;
    if (isButton(element)) return true;
    const holdsButtons = descendants(element).some(isButton) || childElements(element).filter(directionOf).length > 1;
    return !holdsButtons && directionOf(element) !== 0;
  };
  const arrows = new Set(heading.filter(isArrow));
  const outermost = [...arrows].filter((arrow) => !ancestors(arrow).some((box) => arrows.has(box)));
  const areNamed = outermost.some(directionOf);
  const sideOf = (arrow: Element): number => (year && heading.indexOf(arrow) < heading.indexOf(year) ? -1 : 1);
  return outermost
    .map((element) => {
      const direction = areNamed ? directionOf(element) : sideOf(element);
      return { element, months: direction * (BY_YEARS.test(wordsOn(element)) ? 12 : 1) };
    })
    .filter(({ months }) => months !== 0);
}

function controlsAmong(heading: Element[]): Omit<Panel, 'month' | 'days'> {
  const year = heading.findLast((each) => ownText(each).search(YEAR) >= 0);
  const selects = heading.filter(({ name }) => name === 'select');
  const yearSelect = selects.find((select) => year && contains(select, year));
  const isYearBox = year?.name === 'input' && /^\d{4}$/.test(ownText(year));
  return {
    arrows: arrowsAmong(heading, year),
    yearControl: yearSelect ?? (isYearBox ? year : undefined),
    monthSelect: selects.find((select) => select !== yearSelect && childElements(select).length === 12),
  };
}

/** The calendar in a box, if it holds the days of a month under a heading that says which. */
export function readCalendar(box: Element): CalendarView | undefined {
  const elements = descendants(box).filter((element) => !isOutOfSight(element));
  const language = closest(box, ({ attribs }) => 'lang' in attribs)?.attribs.lang;
  const months = monthsIn(elements);
  const headings = months.map(([first], at) => {
    const start = at === 0 ? 0 : elements.indexOf(months[at - 1]!.at(-1)!) + 1;
    return elements.slice(start, elements.indexOf(first!)).filter((each) => !contains(each, first!));
  });
  const named = headings.map((heading) => monthIn(heading.map(ownText).join(' ').replace(/\s+/g, ' '), language));
  if (named[0] === undefined) return undefined;
  // One heading may name all the months that show, and then its last is the last month's.
  const first = named.at(-1) === undefined ? named[0] - months.length + 1 : named[0];
  const panels = months.map((days, at): Panel => {
    const month = (at > 0 && named[at]) || first + at;
    return { month, days, ...controlsAmong(headings[at]!) };
  });
  return { panels, confirm: elements.findLast((each) => CONFIRMS.test(ownText(each).trim())) };
}
