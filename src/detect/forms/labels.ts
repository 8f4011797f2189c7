import type { Element } from 'domhandler';
import { takesInput, tidyCaption } from './captions.js';
import { hidesItself, type Outline } from '../../dom/outline.js';
import { hasWords, shortText } from '../wording.js';

const MOST_INSIDE = 40;

/** What a list's widget displays inside a label is a value, not part of the caption. */
const isNoCaption = (element: Element): boolean =>
  element.name === 'button' || /^(combobox|listbox)$/.test(element.attribs.role ?? '') || hidesItself(element);

function pointedAt(label: Element, outline: Outline): Element | undefined {
  const named = label.attribs.for && outline.byId(label.attribs.for, label);
  if (named) return named;
  const [first, second] = outline.inside(label, MOST_INSIDE).filter(takesInput);
  // A label around both ends of a range is left to layout, which gives each end its own words.
  const isPair = first && second && first.name === second.name && first.attribs.type === second.attribs.type;
  return isPair && !hidesItself(first) ? undefined : first;
}

/** The captions that markup ties to controls. */
export class Labels {
  readonly #outline: Outline;
  readonly #labels = new Map<Element, Element[]>();

  constructor(outline: Outline) {
    this.#outline = outline;
    for (const label of outline.elements) {
      const target = label.name === 'label' && pointedAt(label, outline);
      if (!target) continue;
      const labels = this.#labels.get(target) ?? [];
      this.#labels.set(target, labels);
      labels.push(label);
    }
  }

  /** The text of each `<label>` for the control. */
  explicit(control: Element): string[] {
    const labels = this.#labels.get(control) ?? [];
    return labels.map((label) => tidyCaption(shortText(label, isNoCaption)) || this.#imageText(label)).filter(hasWords);
  }

  /** The text that `aria-labelledby` points at. */
  referenced(control: Element): string | undefined {
    const ids = control.attribs['aria-labelledby']?.split(/\s+/) ?? [];
    const parts = ids.flatMap((id) => this.#outline.byId(id, control) ?? []);
    return tidyCaption(parts.map((part) => shortText(part, isNoCaption)).join(' ')) || undefined;
  }

  /** The label that is wrapped around the control, if any. */
  wrapper(control: Element): Element | undefined {
    return this.#labels.get(control)?.find((label) => this.#outline.holds(label, control));
  }

  #imageText(label: Element): string {
    return tidyCaption(this.#outline.inside(label, MOST_INSIDE).find(({ attribs }) => attribs.alt)?.attribs.alt ?? '');
  }
}
