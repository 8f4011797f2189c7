import type { Element } from 'domhandler';
import { findControls, realOptions, type Control } from '../detect/forms/controls.js';
import { faceOfSelect } from '../detect/forms/faces.js';
import { findForms, type DetectedForm, type FormControl } from '../detect/forms/forms.js';
import { innerLocator } from '../detect/lists/inner-locator.js';
import { isAroundContent } from '../detect/lists/place.js';
import { fold, tidy } from '../dom/text.js';
import { closest, descendants } from '../dom/tree.js';
import type { Snapshot } from '../model/snapshot.js';
import type { Setting } from '../model/task.js';
import { optionNames } from '../forms/naming.js';

const LONGEST_NAME = 50;
const JOINER = / (?:[-–~]|to|bis|至|到) |[~～至]/;
const AGREEMENT = /agree|accept|consent|terms|robot|remember|save|e-?mail|notify|alert|subscribe|同意/i;

/** A control, and what a template calls it. */
export interface Named extends FormControl {
  name: string;
  /** Its options were read from the list that it opens, and are in no snapshot of the form. */
  isScripted?: boolean;
  /** Set if it is scripted and has options only under a choice above it. */
  cascade?: Cascade;
}

export interface Cascade {
  /** The fields above it that must be chosen, from the top, with values under which it has options. */
  parents: Setting[];
  /** Its options by the values of its parents, as JSON. */
  optionsUnder: Map<string, string[]>;
  /** Its options on each form that was filled in. */
  optionsOn: WeakMap<Snapshot, string[]>;
}

export interface Range {
  from: Named;
  to: Named;
  /** Set if `from` and `to` are one box, which takes both ends in this way. */
  pattern?: string;
}

/** A form's controls, sorted by what they are good for. */
export interface SearchForm {
  detected: DetectedForm;
  /** Its locator, if the page has other forms. */
  within?: string;
  locator?: string;
  controls: Named[];
  /** Boxes for words, the main one first. */
  boxes: Named[];
  choices: Named[];
  flags: Named[];
  ranges: Range[];
  /** Lone date boxes, as the ranges that they may be. Only a trial can tell. */
  loneDates: Range[];
  pageSize?: Named;
}

/** The first of a control's names that none of the others answers to. */
export function nameOf(page: Snapshot, control: Control, others: Control[]): string {
  const rivals = new Set(
    others.filter(({ element }) => element !== control.element).flatMap(({ names }) => names.map(fold)),
  );
  const own = control.names.find(
    (name) => name.length <= LONGEST_NAME && /[\p{L}\d]/u.test(name) && !rivals.has(fold(name)),
  );
  return (
    (own && tidy(own))?.replace(/\s*[:：*]+\s*$/, '') ??
    `css=${innerLocator([{ page, node: page.root }], [control.element])}`
  );
}

export const isShown = ({ kind, visible }: Control): boolean =>
  kind !== 'hidden' && kind !== 'file' && (visible || kind === 'select');

/** What stands between the two dates that a box holds or hints at, if it shows two. */
function joinerIn({ element: { attribs } }: Control): string | undefined {
  return [attribs.value, attribs.placeholder].map((text) => JOINER.exec(text ?? '')?.[0]).find(Boolean);
}

export function readForm(page: Snapshot, detected: DetectedForm): SearchForm {
  const isAlone = findForms(page).length === 1;
  const others = isAlone ? findControls(page) : detected.fields;
  const shown = detected.fields.filter(isShown);
  // A script may draw a box in place of a select, and the two are one field.
  const selects = shown.filter(({ kind }) => kind === 'select');
  const faces = new Set(selects.map((select) => faceOfSelect(page, select, shown)?.element));
  const named = new Map(
    shown
      .filter((field) => !faces.has(field.element))
      .map((field) => [field, { ...field, name: nameOf(page, field, others) }]),
  );
  const controls = [...named.values()];
  const ranges = detected.ranges.flatMap(([from, to]) =>
    named.has(from) && named.has(to) ? { from: named.get(from)!, to: named.get(to)! } : [],
  );
  // A bare "From" and "To" most often take dates, and no range is written before a trial has borne it out.
  for (const end of ranges.flatMap(({ from, to }) => [from, to])) if (end.domain === 'text') end.domain = 'date';
  const free = controls.filter(
    (control) => !control.purpose && !ranges.some(({ from, to }) => control === from || control === to),
  );
  const dates = free.filter(
    ({ kind, domain, element }) => kind === 'text' && domain === 'date' && element.attribs.type !== 'date',
  );
  const spans = dates.map((box) => ({ from: box, to: box, pattern: `{from}${joinerIn(box) ?? ' - '}{to}` }));
  const boxes = free.filter(({ domain }) => domain === 'text');
  const locator = innerLocator(
    [{ page, node: page.root }],
    [detected.element],
    isAlone && !detected.element.attribs.id ? ['form'] : formSelectors(detected.element),
  );
  return {
    detected,
    within: isAlone ? undefined : locator,
    locator,
    controls,
    boxes: boxes.toSorted((a, b) => Number(b.role === 'query') - Number(a.role === 'query')),
    choices: free.filter(({ domain }) => domain === 'options'),
    flags: free.filter(({ domain, names }) => domain === 'flag' && !AGREEMENT.test(names.join(' '))),
    ranges: [...ranges, ...spans.filter(({ from }) => joinerIn(from))],
    loneDates: spans.filter(({ from }) => !joinerIn(from)),
    pageSize: controls.find(({ purpose }) => purpose === 'pageSize'),
  };
}

function formSelectors({ name, attribs }: Element): string[] {
  const action = /^[\w./-]{2,60}/.exec(attribs.action?.replace(/^https?:\/\/[^/]+/, '') ?? '')?.[0];
  return name === 'form' && action && !attribs.id ? [`form[action*="${action}"]`] : [];
}

/** Whether a form is the site-wide box of a header or a sidebar. */
export function isSiteWide({ element, fields }: DetectedForm): boolean {
  const inHeader = closest(
    element,
    ({ name, attribs }) => name === 'header' || /header|masthead|topbar/i.test(`${attribs.id} ${attribs.class}`),
  );
  return fields.filter(isShown).length <= 2 && (inHeader !== undefined || isAroundContent(element));
}

/** With no search button, Enter would press the form's first button, whatever that does. */
const isSafeToSend = ({ submit, element }: DetectedForm): boolean =>
  submit !== undefined ||
  !descendants(element).some(({ name, attribs }) =>
    name === 'button'
      ? /^(submit)?$/.test(attribs.type ?? '')
      : name === 'input' && /^(submit|image)$/.test(attribs.type ?? ''),
  );

/** The forms that are surely searches, the likeliest to reach the records first. */
export function searchForms(page: Snapshot): DetectedForm[] {
  const worth = (form: DetectedForm): number =>
    Math.min(form.fields.filter(isShown).length, 6) + (form.submit ? 2 : 0) - (isSiteWide(form) ? 3 : 0);
  return findForms(page)
    .filter((form) => form.sure && isSafeToSend(form) && form.fields.some((field) => field.visible && isShown(field)))
    .sort((a, b) => worth(b) - worth(a));
}

/** A control's real options as they stand on `page`, which for the child of a cascade is not how they began. */
export function optionsOn(page: Snapshot, control: Named): string[] {
  if (control.cascade) return control.cascade.optionsOn.get(page) ?? [];
  if (control.isScripted) return control.options.map(({ text }) => text);
  const { name, id } = control.element.attribs;
  const isSame = ({ element: { attribs }, label }: Control): boolean => {
    if (name) return attribs.name === name;
    return id ? attribs.id === id : label === control.label;
  };
  const now = findControls(page).find((other) => other.kind === control.kind && isSame(other));
  return optionNames(now ?? control);
}

/** The option that asks for everything, if there is one. */
export function allOption(control: Named): string | undefined {
  const real = new Set(realOptions(control));
  const prompt = control.options.find((option) => !real.has(option) && !option.disabled);
  return prompt && (prompt.text || prompt.value);
}

/** The real option that a select or radio group opens on, and that so narrows the results. */
export function chosenOption(control: Named): string | undefined {
  const { options, kind, element } = control;
  const isDropDown = kind === 'select' && !('multiple' in element.attribs);
  const chosen = options.find(({ selected }) => selected) ?? (isDropDown ? options[0] : undefined);
  return chosen && realOptions(control).includes(chosen) ? chosen.text || chosen.value : undefined;
}

/** The option for the longest pages, if it is not the one chosen. "All" may be more than a page can bear. */
export function largestSize({ options }: Control): string | undefined {
  const sizeOf = (text: string): number => Number(/\d+/.exec(text.replace(/[,.]/g, ''))?.[0] ?? 0);
  const [largest] = options
    .filter(({ text, disabled }) => !disabled && sizeOf(text) <= 1000)
    .sort((a, b) => sizeOf(b.text) - sizeOf(a.text));
  return largest && !largest.selected ? largest.text : undefined;
}
