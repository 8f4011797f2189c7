import { findControls } from '../detect/forms/controls.js';
import type { Snapshot } from '../model/snapshot.js';
import type { Form } from '../template/template.js';
import { controlNames, controlsOn, formOf, widgetOf } from '../forms/naming.js';
import type { Search } from './session.js';

/** A form as it stands on a page: its action, its controls, and what is in those that the query does not set. */
function stateOf(page: Snapshot, form: Form, { settings }: Search): { shape: string; hidden: string } | undefined {
  const ours = controlsOn(page, form);
  if (ours.length === 0 || ours.length < controlNames(form).length) return undefined;
  const box = formOf(ours[0]!.element);
  const set = new Set(
    controlsOn(
      page,
      form,
      settings.map(([name]) => name),
    ).map(({ element }) => element),
  );
  const all = box ? findControls(page, box) : ours;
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
  #opened?: { start: string; page: Snapshot };
  #last?: { search: Search; firstPage: Snapshot; isStateful: boolean };

  constructor(form: Form | undefined) {
    const isPlain = form?.fields.every(({ name }) => widgetOf(form, name).kind === 'control');
    this.#form = isPlain && form?.after.every(({ kind }) => kind === 'fill') ? form : undefined;
  }

  opened(start: string, page: Snapshot): void {
    this.#opened = { start, page };
    this.#last = undefined;
  }

  searched(search: Search, firstPage: Snapshot): void {
    this.#last = { search, firstPage, isStateful: false };
  }

  /** Only a plain link to another page leaves no position behind in the page or its scripts. */
  turned(byLink: boolean): void {
    if (this.#last && !byLink) this.#last.isStateful = true;
  }

  forget(): void {
    this.#last = undefined;
  }

  allows(search: Search, page: Snapshot): boolean {
    const [form, opened, last] = [this.#form, this.#opened, this.#last];
    if (!form || !opened || !last || last.isStateful || search.careful || search.start !== opened.start) return false;
    const names = new Set(search.settings.map(([name]) => name));
    if (last.search.settings.some(([name]) => !names.has(name))) return false;
    const now = stateOf(page, form, search);
    const isUnmoved = page === last.firstPage || now?.hidden === stateOf(last.firstPage, form, search)?.hidden;
    return now !== undefined && isUnmoved && now.shape === stateOf(opened.page, form, search)?.shape;
  }
}
