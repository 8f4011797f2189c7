import type { Element } from 'domhandler';
import { findControls, realOptions, type Control, type Option } from '../detect/forms/controls.js';
import { findFaces, isCarrier, widgetCaptions } from '../detect/forms/faces.js';
import { locate, locateVisible } from '../dom/locate.js';
import { fold, textOf } from '../dom/text.js';
import { closest, contains } from '../dom/tree.js';
import { TemplateMismatchError } from '../model/errors.js';
import type { Snapshot } from '../model/snapshot.js';
import type { Input } from '../model/task.js';
import { didYouMean } from '../template/nearest.js';
import { rangeFields } from '../template/range-fields.js';
import type { Form, Locator, Widget } from '../template/template.js';

const MOST_LISTED = 60;

function listed(names: string[]): string {
  const more = names.length > MOST_LISTED ? `, and ${names.length - MOST_LISTED} more` : '';
  return names.slice(0, MOST_LISTED).join(', ') + more || 'nothing';
}

const nameOf = ({ label, names }: Control): string => label ?? names[0] ?? 'unnamed';

function describe(control: Control): string {
  const { kind, options, element } = control;
  if (kind === 'face') return `${nameOf(control)} (${element.attribs.role === 'group' ? 'date' : 'drop-down'})`;
  const type = kind === 'text' ? (element.attribs.type ?? kind) : kind;
  return `${nameOf(control)} (${type}${options.length > 0 ? `, ${options.length} options` : ''})`;
}

export const formOf = (element: Element): Element | undefined => closest(element, ({ name }) => name === 'form');

function controlsCalled(dom: Snapshot, controls: Control[], name: string): Control[] {
  if (!name.startsWith('css=')) return controls.filter(({ names }) => names.some((each) => fold(each) === fold(name)));
  const targets = locate(dom, name);
  return controls.filter(({ element, backing, options }) =>
    targets.some(
      (target) =>
        contains(target, element) || target === backing || options.some((option) => option.element === target),
    ),
  );
}

function boxOf(dom: Snapshot, within: Locator | undefined): Element | undefined {
  if (!within) return undefined;
  const [box] = [...locateVisible(dom, within), ...locate(dom, within)];
  if (!box) throw new TemplateMismatchError(`\`within\` (${within}) matches nothing`);
  return box;
}

const controlsIn = (dom: Snapshot, within: Locator | undefined): Control[] => findControls(dom, boxOf(dom, within));

function facesIn(dom: Snapshot, within: Locator | undefined): Control[] {
  const box = boxOf(dom, within);
  return findFaces(dom).filter(({ element }) => !box || contains(box, element));
}

/** A real control comes first, then a widget without one, then either by the caption before its whole widget. */
function candidatesFor(dom: Snapshot, controls: Control[], name: string, within: Locator | undefined): Control[] {
  const real = controlsCalled(dom, controls, name);
  if (real.some(({ element }) => !isCarrier(element))) return real;
  const faces = facesIn(dom, within);
  const named = controlsCalled(dom, faces, name);
  const isCaptioned = ({ element, kind, visible }: Control): boolean =>
    (kind === 'face' || (kind === 'text' && visible && !isCarrier(element))) &&
    widgetCaptions(dom, element).some((caption) => fold(caption) === fold(name));
  if (named.length > 0) return named;
  return real.length > 0 ? real : [...controls, ...faces].filter(isCaptioned);
}

/** The control that a name means. `others` are the rest of the form's names, which tell one form from another. */
export function controlNamed(dom: Snapshot, name: string, within?: Locator, others: string[] = []): Control {
  const controls = controlsIn(dom, within);
  let matches = candidatesFor(dom, controls, name, within);
  const namesInSameForm = ({ element }: Control): number =>
    others.filter((other) =>
      controlsCalled(dom, controls, other).some((each) => formOf(each.element) === formOf(element)),
    ).length;
  const tieBreakers: ((control: Control) => number)[] = [
    ({ kind }) => Number(kind !== 'hidden'),
    namesInSameForm,
    ({ visible }) => Number(visible),
    ({ label }) => Number(label !== null && fold(label) === fold(name)),
  ];
  for (const tieBreaker of tieBreakers) {
    if (matches.length < 2) break;
    const best = Math.max(...matches.map(tieBreaker));
    matches = matches.filter((control) => tieBreaker(control) === best);
  }
  if (matches.length === 1) return matches[0]!;
  if (matches.length > 1) {
    const each = matches.map((control) => `${describe(control)} with name "${control.element.attribs.name ?? ''}"`);
    throw new TemplateMismatchError(
      `${matches.length} fields are called "${name}": ${listed(each)}\n  Tell them apart by name, by css=... or with \`within\`.`,
      name,
    );
  }
  const labelled = facesIn(dom, within).filter(({ label }) => label);
  const seen = [...controls.filter(({ element }) => !isCarrier(element)), ...labelled];
  const hint = didYouMean(name, seen.map(nameOf));
  throw new TemplateMismatchError(
    `no field is called "${name}"\n  The page has: ${listed(seen.map(describe))}${hint && `\n ${hint}`}`,
    name,
  );
}

export function widgetOf({ fields, split }: Form, name: string): Widget {
  const steps = split
    .map((each) => each.kind === 'range' && each.steps?.find(([end]) => end === name)?.[1])
    .find(Boolean);
  if (steps) return { kind: 'steps', steps };
  return fields.find((field) => field.name === name)?.widget ?? { kind: 'control' };
}

/** The names of all the controls that a template may set. */
export function controlNames(form: Form): string[] {
  const { fields, split } = form;
  const isControl = (end: string): boolean => widgetOf(form, end).kind === 'control';
  const named = fields.filter(({ widget }) => widget.kind === 'control' || widget.kind === 'suggest');
  return [
    ...named.map(({ name }) => name),
    ...split.flatMap((each) => (each.kind === 'range' ? rangeFields(each).filter(isControl) : each.control)),
  ];
}

/** What `find` gives, or nothing if the page does not have what it looks for. */
export function unlessMismatch<T>(find: () => T): T | undefined {
  try {
    return find();
  } catch (error) {
    if (error instanceof TemplateMismatchError) return undefined;
    throw error;
  }
}

/** Those of the named controls that a page has. If the template names none, the whole form's. */
export function controlsOn(dom: Snapshot, form: Form, names = controlNames(form)): Control[] {
  const all = controlNames(form);
  if (all.length === 0)
    return unlessMismatch(() => controlsIn(dom, form.within).filter(({ visible }) => visible)) ?? [];
  return names.flatMap((name) => unlessMismatch(() => controlNamed(dom, name, form.within, all)) ?? []);
}

export function missingOptionError(field: string, wanted: string, texts: string[]): TemplateMismatchError {
  const hint = didYouMean(wanted, texts);
  const message = `${field} has no option "${wanted}"\n  It has: ${listed(texts)}${hint && `\n ${hint}`}`;
  return new TemplateMismatchError(message, field, wanted);
}

export function optionNamed(control: Control, wanted: string, field: string): Option {
  const tests: ((option: Option) => boolean)[] = [
    ({ text }) => text === wanted,
    ({ value }) => value === wanted,
    ({ text }) => fold(text) === fold(wanted),
    ({ value }) => fold(value) === fold(wanted),
  ];
  const enabled = control.options.filter(({ disabled }) => !disabled);
  for (const test of tests) {
    const matches = enabled.filter(test);
    const values = [...new Set(matches.map(({ value }) => value))];
    if (values.length === 1) return matches[0]!;
    if (values.length > 1)
      throw new TemplateMismatchError(
        `${field} has ${values.length} options called "${wanted}". Name one by its value: ${listed(values)}`,
        field,
      );
  }
  throw missingOptionError(
    field,
    wanted,
    enabled.map(({ text }) => text),
  );
}

/** A name for each real option that `optionNamed` finds it by: its text, or its value where two share a text. */
export function optionNames(control: Control): string[] {
  const values = new Map<string, Set<string>>();
  for (const { text, value } of control.options) values.set(text, (values.get(text) ?? new Set<string>()).add(value));
  return [
    ...new Set(realOptions(control).map(({ text, value }) => (text && values.get(text)!.size === 1 ? text : value))),
  ];
}

export function readFlag(input: Input, field: string): boolean {
  if (/^(true|yes|on|1)$/i.test(String(input))) return true;
  if (/^(false|no|off|0|)$/i.test(String(input))) return false;
  throw new TemplateMismatchError(
    `${field} is a checkbox, so its value is true or false, not "${String(input)}"`,
    field,
  );
}

export function valueOf({ element, backing }: Control): string {
  return (backing ?? element).attribs.value ?? (element.name === 'textarea' ? textOf(element) : '');
}

/** Whether a control holds its value. Once that `wasTyped`, the site may have changed its case, padded it or masked it. */
export function holds(control: Control, input: Input, field: string, wasTyped: boolean): boolean {
  if (control.kind === 'checkbox') return 'checked' in control.element.attribs === readFlag(input, field);
  if (control.kind === 'select' || control.kind === 'radio') {
    const wanted = new Set([input].flat().map((each) => optionNamed(control, each, field).value));
    const chosen = new Set(control.options.filter(({ selected }) => selected).map(({ value }) => value));
    return wanted.size === chosen.size && [...wanted].every((value) => chosen.has(value));
  }
  if (!wasTyped) return valueOf(control) === String(input);
  const shown = valueOf(control).trim().toLowerCase();
  const typed = String(input).trim().toLowerCase();
  const parts = (text: string): string[] => text.split(/(?!^-)[\s()/,_.-]+/).filter(Boolean);
  const unpadded = (text: string): string =>
    parts(text)
      .map((part, _, all) => (all.length > 2 ? part.replace(/^0/, '') : part))
      .join(' ');
  const isSameNumber = shown !== '' && /^-?[1-9]/.test(typed) && Number(shown.replaceAll(',', '')) === Number(typed);
  return shown === typed || parts(shown).join('') === typed || unpadded(shown) === unpadded(typed) || isSameNumber;
}
