import { findControls } from '../detect/forms/controls.js';
import type { Snapshot } from '../model/snapshot.js';
import type { Setting } from '../model/task.js';
import type { Form } from '../template/template.js';
import { controlNames, controlsOn, formOf, widgetOf } from '../forms/naming.js';
import type { Scripted } from '../forms/widgets/widget.js';
import type { Search } from './session.js';

/** A form as it stands on a page: its action, its controls, and what is in those that the query does not set. */
function stateOf(dom: Snapshot, form: Form, { settings }: Search): { shape: string; hidden: string } | undefined {
  const ours = controlsOn(dom, form);
  if (ours.length === 0 || ours.length < controlNames(form).length) return undefined;
  const box = formOf(ours[0]!.element);
  const set = new Set(
    controlsOn(
      dom,
      form,
      settings.map(([name]) => name),
    ).map(({ element }) => element),
  );
  const all = box ? findControls(dom, box) : ours;
  const seen = all.filter(({ kind }) => kind !== 'hidden');
  const shape = seen.map(({ element, options }) => {
    const { name, value, checked } = element.attribs;
    return set.has(element)
      ? name
      : [name, value ?? '', checked, options.filter(({ selected }) => selected).map((option) => option.value)];
  });
  const hidden = all
    .filter(({ kind }) => kind === 'hidden')
    .map(({ element: { attribs } }) => [attribs.name, attribs.value]);
  return {
    shape: JSON.stringify([box?.attribs.action, hidden.map(([name]) => name), shape]),
    hidden: JSON.stringify(hidden),
  };
}

/**
 * Decides whether the form on a page of results can take the next query, which saves opening `start` again. It can if
 * it is the same form, nothing of the last query would be left in it, and no page number may be lurking there.
 */
export class FormReuse {
  readonly #form: Form | undefined;
  readonly #scripted = new Map<string, Scripted>();
  #opened?: { start: string; dom: Snapshot };
  #last?: { search: Search; firstResults: Snapshot; isStateful: boolean };

  constructor(form: Form | undefined) {
    const isPlain = form?.fields.every(({ name }) => widgetOf(form, name).kind === 'control');
    this.#form = isPlain && form?.after.every(({ kind }) => kind === 'fill') ? form : undefined;
  }

  opened(start: string, dom: Snapshot): void {
    this.#opened = { start, dom };
    this.#last = undefined;
  }

  searched(search: Search, firstResults: Snapshot): void {
    this.#last = { search, firstResults, isStateful: false };
  }

  learn(scripted: Map<string, Scripted>): void {
    for (const [field, way] of scripted) this.#scripted.set(field, way);
  }

  /** Only a plain link to another page leaves no position behind in the page or its scripts. */
  turned(byLink: boolean): void {
    if (this.#last && !byLink) this.#last.isStateful = true;
  }

  forget(): void {
    this.#last = undefined;
  }

  allows(search: Search, dom: Snapshot): boolean {
    const form = this.#form;
    const opened = this.#opened;
    const last = this.#last;
    if (!form || !opened || !last) return false;
    if (last.isStateful || search.isFresh || search.start !== opened.start) return false;
    const names = new Set(search.settings.map(([name]) => name));
    if (last.search.settings.some(([name]) => !names.has(name))) return false;
    if (search.settings.some((setting) => this.#mayKeepOldValue(setting, last.search))) return false;
    const now = stateOf(dom, form, search);
    const hasFirstPageState =
      dom === last.firstResults || now?.hidden === stateOf(last.firstResults, form, search)?.hidden;
    return now !== undefined && hasFirstPageState && now.shape === stateOf(opened.dom, form, search)?.shape;
  }

  /** A click may add to what a list holds, and a picker may keep its date when its box is cleared. */
  #mayKeepOldValue([field, input]: Setting, last: Search): boolean {
    const way = this.#scripted.get(field);
    const old = last.settings.find(([name]) => name === field)?.[1];
    if (old === undefined || String(old) === String(input)) return false;
    return way === 'picked' || (way === 'typed' && input === '');
  }
}
