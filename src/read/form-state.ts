import type { Control } from '../detect/forms/controls.js';
import { offersList, shownBy } from '../detect/forms/faces.js';
import { fold } from '../dom/text.js';
import { controlsOn, holds, optionNames, unlessMismatch, valueOf, widgetOf } from '../forms/naming.js';
import type { Snapshot } from '../model/snapshot.js';
import type { Input, Setting } from '../model/task.js';
import { rangeEnds, rangeSettings } from '../template/range-fields.js';
import type { Form } from '../template/template.js';

/** What the form on a page shows for one of a query's settings. */
export interface ShownSetting {
  field: string;
  wanted: string;
  shown: string;
  /** `reset` is blank, or as the form first opened. `changed` is a value that nobody asked for. */
  state: 'kept' | 'reset' | 'changed';
}

const isWidget = (control: Control): boolean => control.kind === 'face' || offersList(control);

function shownIn(dom: Snapshot, control: Control): string {
  const { kind, element, options } = control;
  if (isWidget(control)) return shownBy(dom, control);
  if (kind === 'checkbox') return String('checked' in element.attribs);
  if (kind !== 'select' && kind !== 'radio') return valueOf(control).trim();
  const chosen = options.filter(({ selected }) => selected);
  const isDropDown = kind === 'select' && !('multiple' in element.attribs);
  return (chosen.length === 0 && isDropDown ? options.slice(0, 1) : chosen).map(({ text }) => text).join(' + ');
}

function controlFor(dom: Snapshot, form: Form, field: string): Control | undefined {
  if (widgetOf(form, field).kind !== 'control') return undefined;
  return controlsOn(dom, form, [field]).find(({ kind }) => kind !== 'hidden');
}

/** What these fields show before anything is set. */
export function openingValues(dom: Snapshot, form: Form, fields: string[]): [field: string, shown: string][] {
  return fields.flatMap((field): [string, string][] => {
    const control = controlFor(dom, form, field);
    return control ? [[field, shownIn(dom, control)]] : [];
  });
}

/** Whether a text is the typed one in the site's own spelling, as far as can be told: "SMITH*", or "1 Jan 2024". */
function mayBeRespelt(shown: string, typed: string): boolean {
  const layout = (text: string): string => text.replace(/\d+/g, '0');
  if (/\d/.test(typed) && !/\p{L}{4}/u.test(typed)) return layout(shown) !== layout(typed);
  // A letter or two can be found in almost any other search.
  const words = fold(shown).split(/[^\p{L}\p{N}]+/u);
  const holdsTyped = /^[a-z]{1,2}$/.test(fold(typed)) ? words.includes(fold(typed)) : fold(shown).includes(fold(typed));
  return holdsTyped || fold(typed).includes(fold(shown));
}

function stateOf(
  control: Control,
  shown: string,
  [field, input]: [string, Input],
  opening: string | undefined,
): ShownSetting['state'] | undefined {
  const isHeld = unlessMismatch(() => holds(control, input, field, true)) ?? false;
  // A value that the form opens with would be there in any case.
  if (isHeld || fold(shown) === fold(String(input))) return shown === opening || shown === '' ? undefined : 'kept';
  if (shown === '' || shown === opening || opening === undefined) return 'reset';
  // A widget may show an option in other words than its list has.
  if (isWidget(control)) return undefined;
  return control.kind === 'text' && mayBeRespelt(shown, String(input)) ? undefined : 'changed';
}

/** The state of each setting whose control is on the page and tells something. */
export function readFormState(
  dom: Snapshot,
  form: Form,
  settings: Setting[],
  opening: Map<string, string>,
): ShownSetting[] {
  return settings.flatMap(([field, input]) => {
    const control = controlFor(dom, form, field);
    const shown = control ? shownIn(dom, control) : '';
    const state = control && stateOf(control, shown, [field, input], opening.get(field));
    return state ? { field, wanted: [input].flat().join(' + '), shown, state } : [];
  });
}

/** The same settings with a range, or the one that fills `field`, cut down to its last value. Nothing if it is that already. */
export function narrowestRange(form: Form, settings: Setting[], field?: string): Setting[] | undefined {
  const ranges = form.split.filter((split) => split.kind === 'range');
  const range = ranges.find(({ from, to }) => field === undefined || field === from || field === to);
  const [low, high = ''] = range ? rangeEnds(range, settings) : [];
  if (!range || low === high) return undefined;
  const narrowed = new Map(rangeSettings(range, high, high));
  return settings.map(([name, input]) => [name, narrowed.get(name) ?? input]);
}

/** Settings that should give other rows than these do, if any can be thought of: another option, or nonsense in a box. */
export function contrastingSettings(dom: Snapshot, form: Form, settings: Setting[]): Setting[] | undefined {
  const replaced = (field: string, input: Input): Setting[] =>
    settings.map((each) => (each[0] === field ? [field, input] : each));
  const narrowest = narrowestRange(form, settings);
  if (narrowest) return narrowest;
  for (const [field, input] of settings) {
    const control = controlFor(dom, form, field);
    const isPicked = control && (isWidget(control) || 'readonly' in control.element.attribs);
    if (isPicked) return settings.filter(([name]) => name !== field);
    if (control?.kind === 'text') return replaced(field, /^\d+$/.test(String(input)) ? '987654321' : 'zqxjkvw');
    if (control?.kind === 'checkbox') continue;
    const other = control && optionNames(control).findLast((option) => fold(option) !== fold(String(input)));
    if (other !== undefined) return replaced(field, other);
  }
  return undefined;
}
