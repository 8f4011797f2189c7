import type { Element } from 'domhandler';
import type { Snapshot } from '../../model/snapshot.js';
import { isNativeButton, typeOf } from '../buttons.js';
import { findControls, type Control } from './controls.js';
import { COMMITMENT, PROCEED, SEARCH, SIDE_ACTION, SIGN_IN } from './words.js';
import { outlineOf, type Outline } from '../../dom/outline.js';
import { lineage } from '../../dom/tree.js';
import { buttonsOf, readButton } from './submit.js';

/** Controls that a person fills in together, and the buttons among them. */
export interface Group {
  element: Element;
  controls: Control[];
  buttons: Element[];
}

const MOST_LEVELS = 10;
/** A box with more elements than this for each of its controls is a region of the page, not a form. */
const ROOM = 150;
/** In elements, the farthest that a form's next row may be. */
const NEXT_ROW = 20;
const STYLED_LIST = /\b(?:select2|chosen|choices|selectize|ts-control)/;
const CALENDAR = /flatpickr-calendar|ui-datepicker-header|pika-title/;

const isShown = ({ kind }: Control): boolean => kind !== 'hidden';

/** The search box that a styled list keeps for itself, or the month and year of a date picker's calendar. */
function belongsToWidget({ element, kind }: Control): boolean {
  const isIn = (levels: number, widget: RegExp): boolean =>
    lineage(element, levels)
      .slice(1)
      .some(({ attribs }) => widget.test(attribs.class ?? ''));
  return !element.attribs.name && ((kind === 'text' && isIn(3, STYLED_LIST)) || isIn(7, CALENDAR));
}

function completesForm(button: Element, outline: Outline): boolean {
  const { says, code } = readButton(button, outline);
  if (SIDE_ACTION.test(says) || says.length > 40) return false;
  const isSubmit = /^(?:submit|image)$/.test(typeOf(button));
  return (
    isSubmit || [SEARCH, SIGN_IN, COMMITMENT, PROCEED].some((words) => words.test(says)) || (!says && SEARCH.test(code))
  );
}

/** Groups controls by the smallest box that also holds a button to send them with. */
function groupByButton(controls: Control[], buttons: Element[], outline: Outline): Group[] {
  const served = new Set(
    buttons.filter((button) => completesForm(button, outline)).flatMap((button) => lineage(button, MOST_LEVELS)),
  );
  const population = new Map<Element, number>();
  const lines = controls
    .filter(isShown)
    .map((control) => ({ control, line: lineage(control.element, MOST_LEVELS).slice(1) }));
  for (const box of lines.flatMap(({ line }) => line)) population.set(box, (population.get(box) ?? 0) + 1);

  const groups = new Map<Element, Group>();
  for (const { control, line } of lines) {
    const inFrame = line.filter((box) => outline.frameOf(box) === outline.frameOf(control.element));
    const near = inFrame.filter(
      (box) => outline.size(box) <= ROOM * (population.get(box) ?? 1) + control.options.length,
    );
    const fallback =
      near.slice(0, 3).find((box) => (population.get(box) ?? 0) > 1) ?? line.find(({ name }) => name !== 'label');
    const element = near.find((box) => served.has(box)) ?? fallback;
    if (!element) continue;
    const group = groups.get(element) ?? { element, controls: [], buttons: [] };
    groups.set(element, group);
    group.controls.push(control);
  }
  for (const button of buttons) {
    const box = lineage(button, MOST_LEVELS).find((outer) => groups.has(outer));
    if (box) groups.get(box)?.buttons.push(button);
  }
  return joinLastRows([...groups.values()], outline);
}

/** A button often shares its row with the last field only. The fields before that row belong with it. */
function joinLastRows(groups: Group[], outline: Outline): Group[] {
  const joined: Group[] = [];
  for (const group of groups) {
    const earlier = joined.at(-1);
    const last = earlier?.controls.at(-1)?.element;
    const gap = last ? outline.order(group.element) - outline.order(last) - outline.size(last) : -1;
    const lacksButton = !earlier?.buttons.some((button) => completesForm(button, outline));
    if (earlier && lacksButton && gap > 0 && gap < NEXT_ROW && outline.holds(earlier.element, group.element)) {
      earlier.controls.push(...group.controls);
      earlier.buttons.push(...group.buttons);
    } else {
      joined.push(group);
    }
  }
  return joined;
}

/** Some frameworks put one `<form>` around a whole page, with its sign-in box, its search and its newsletter. */
function partsOf(form: Group, outline: Outline): Group[] {
  const wrapsPage = form.controls.some(({ element }) =>
    /^(?:__VIEWSTATE|javax\.faces\.ViewState)$/.test(element.attribs.name ?? ''),
  );
  const parts = wrapsPage
    ? groupByButton(form.controls, form.buttons, outline).filter(({ buttons }) => buttons.length > 0)
    : [];
  return parts.length > 1 ? parts : [form];
}

/** Without a form or a real button, checkboxes and radio buttons mostly open menus and tabs. */
function isMoreThanToggles({ controls, buttons }: Group): boolean {
  return (
    controls.some(({ kind }) => kind === 'text' || kind === 'select') ||
    (buttons.some(isNativeButton) && controls.some(({ label }) => label))
  );
}

/** Every form of the page, whether or not it has a `<form>` element, in document order. */
export function groupControls(snapshot: Snapshot): Group[] {
  const outline = outlineOf(snapshot);
  const forms = new Map<Element, Group>();
  const loose: Omit<Group, 'element'> = { controls: [], buttons: [] };
  for (const control of findControls(snapshot).filter((found) => !belongsToWidget(found))) {
    const element = outline.formOf(control.element);
    if (element && !forms.has(element)) forms.set(element, { element, controls: [], buttons: [] });
    ((element && forms.get(element)) ?? loose).controls.push(control);
  }
  for (const button of buttonsOf(snapshot)) {
    const form = outline.formOf(button);
    (form ? forms.get(form) : loose)?.buttons.push(button);
  }
  const formless = groupByButton(loose.controls, loose.buttons, outline).filter(isMoreThanToggles);
  const groups = [...[...forms.values()].flatMap((form) => partsOf(form, outline)), ...formless];
  return groups
    .filter(({ controls }) => controls.some(isShown))
    .sort((a, b) => outline.order(a.element) - outline.order(b.element));
}
