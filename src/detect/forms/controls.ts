import type { Element } from 'domhandler';
import type { Snapshot } from '../../model/snapshot.js';
import { captionAfter, captionBefore, textBeside, tidyCaption } from './captions.js';
import type { Control, Option } from './control.js';
import { Labels } from './labels.js';
import { outlineOf, perSnapshot, type Outline } from '../../dom/outline.js';
import { lineage, parentOf } from '../../dom/tree.js';
import { hasWords, shortText, squeeze } from '../wording.js';

export type { Control, Option } from './control.js';
export { realOptions } from './prompts.js';
export { findSubmit } from './submit.js';

interface FormMarkup {
  outline: Outline;
  labels: Labels;
}

const BUTTONS = new Set(['submit', 'button', 'reset', 'image']);
const NEAR = 8;

function kindOf({ name, attribs }: Element): Control['kind'] | undefined {
  if (name === 'select') return 'select';
  if (name === 'textarea') return 'text';
  if (name !== 'input') return undefined;
  const type = attribs.type?.toLowerCase() ?? 'text';
  if (type === 'radio' || type === 'checkbox' || type === 'hidden' || type === 'file') return type;
  return BUTTONS.has(type) ? undefined : 'text';
}

function distinct(names: (string | undefined)[]): string[] {
  return [...new Set(names.map((name) => squeeze(name ?? '')).filter(Boolean))];
}

/** "Issued (mm/dd/yyyy)" also answers to "Issued". */
const withoutHint = (caption: string | undefined): string | undefined =>
  caption && tidyCaption(caption.replace(/[(（][^()（）]*[)）]$/, ''));

function selectOptions(select: Element, outline: Outline): Option[] {
  const options = outline
    .inside(select)
    .filter(({ name }) => name === 'option')
    .map((element): Option => {
      const { attribs } = element;
      const content = shortText(element);
      const group = parentOf(element);
      return {
        text: squeeze(attribs.label ?? '') || content,
        value: attribs.value ?? content,
        element,
        selected: 'selected' in attribs,
        disabled: 'disabled' in attribs || (group?.name === 'optgroup' && 'disabled' in group.attribs),
      };
    });
  const shown = options.find((option) => !option.disabled);
  const showsFirst = !('multiple' in select.attribs) && !(Number(select.attribs.size) > 1);
  if (shown && showsFirst && !options.some((option) => option.selected)) shown.selected = true;
  return options;
}

function describe(element: Element, kind: Control['kind'], page: FormMarkup, backing?: Element): Control {
  const { outline, labels } = page;
  const parts = backing ? [element, backing] : [element];
  const attribute = (name: string): (string | undefined)[] => parts.map(({ attribs }) => attribs[name]);
  const explicit = parts.flatMap((part) => labels.explicit(part));
  const referenced = labels.referenced(element);
  const needsLayout =
    kind !== 'hidden' && (labels.wrapper(element) ? kind !== 'checkbox' : !explicit[0] && !referenced);
  const layout = needsLayout ? (kind === 'checkbox' ? captionAfter : captionBefore)(element) : undefined;
  // In a wrapping label, only the part of its own text that comes before the control is a second name.
  const laidOut = explicit[0] && layout && !explicit[0].startsWith(layout) ? undefined : layout;
  const { placeholder, title, 'aria-label': spoken } = element.attribs;
  const label = distinct([explicit[0], referenced, laidOut, placeholder, spoken, title])[0] ?? null;
  const captions = [...explicit, referenced, spoken, laidOut, withoutHint(explicit[0] ?? laidOut)];
  return {
    kind,
    element,
    label,
    names: distinct([...captions, placeholder, title, ...attribute('name'), ...attribute('id')]),
    options: kind === 'select' ? selectOptions(element, outline) : [],
    visible: kind !== 'hidden' && outline.isVisible(element),
    ...(backing && { backing }),
  };
}

/** The legend or ARIA name of the nearest group around the buttons, and whether that group holds nothing else. */
function groupCaption(radios: Element[], { outline, labels }: FormMarkup): { text?: string; exclusive?: boolean } {
  const isGroup = ({ name, attribs }: Element): boolean =>
    name === 'fieldset' || attribs.role === 'radiogroup' || attribs.role === 'group';
  const box = outline.around(radios);
  const group = box && lineage(box, NEAR).find(isGroup);
  if (!group) return {};
  const inside = outline.inside(group, 50 * radios.length);
  const legend = inside.find(({ name }) => name === 'legend');
  const text = legend ? tidyCaption(shortText(legend)) : (labels.referenced(group) ?? group.attribs['aria-label']);
  const controls = inside.filter((element) => (kindOf(element) ?? 'hidden') !== 'hidden');
  return { text, exclusive: controls.length === radios.length };
}

function describeRadios(first: Element, radios: Element[], page: FormMarkup): Control {
  const { outline, labels } = page;
  const trailing = textBeside(radios.at(-1) ?? first, 'next');
  const leading = textBeside(radios.at(-1) ?? first, 'prev');
  const captionsLead = hasWords(leading.text) && !leading.apart && (trailing.apart || !hasWords(trailing.text));
  const laidOut = (radio: Element): string | undefined =>
    tidyCaption(textBeside(radio, captionsLead ? 'prev' : 'next').text) || undefined;
  const options = radios.map((element): Option => {
    const { attribs } = element;
    const value = attribs.value ?? 'on';
    const text = labels.explicit(element)[0] ?? labels.referenced(element) ?? attribs['aria-label'] ?? laidOut(element);
    return { text: text ?? value, value, element, selected: 'checked' in attribs, disabled: 'disabled' in attribs };
  });

  const group = groupCaption(radios, page);
  const before = captionBefore(labels.wrapper(first) ?? first);
  const layout = before === options[0]?.text ? undefined : before;
  const captions = distinct(group.exclusive ? [group.text, layout] : [layout, group.text]);
  return {
    kind: 'radio',
    element: first,
    label: captions[0] ?? null,
    names: distinct([...captions, first.attribs.name, first.attribs.id]),
    options,
    visible: radios.some((radio) => outline.isVisible(radio)),
  };
}

/** Maps each visible box of a widget to the hidden input, just before it, that it stands for. */
function findBackings(elements: Element[], { outline, labels }: FormMarkup): Map<Element, Element> {
  const backings = new Map<Element, Element>();
  for (const [index, hidden] of elements.entries()) {
    const face = elements[index + 1];
    if (!face || kindOf(face) !== 'text' || face.attribs.name || !outline.isVisible(face)) continue;
    const isHidden = kindOf(hidden) === 'hidden' || (kindOf(hidden) === 'text' && !outline.isVisible(hidden));
    if (!isHidden || !lineage(face, 4).some((box) => box === hidden.parent)) continue;
    const isNamed = labels.explicit(hidden).length > 0 && labels.explicit(face).length === 0;
    if (isNamed || /picke?r/i.test(hidden.attribs.class ?? '')) backings.set(face, hidden);
  }
  return backings;
}

function groupRadios(elements: Element[], outline: Outline): Map<Element, Element[]> {
  const byName = new Map<string, Element[]>();
  const byFirst = new Map<Element, Element[]>();
  for (const radio of elements.filter((element) => kindOf(element) === 'radio')) {
    const owner = (radio.attribs.name ? outline.formOf(radio) : parentOf(radio)) ?? outline.frameOf(radio);
    const key = `${owner ? outline.order(owner) : ''} ${radio.attribs.name ?? ''}`;
    const group = byName.get(key) ?? [];
    byName.set(key, group);
    if (group.push(radio) === 1) byFirst.set(radio, group);
  }
  return byFirst;
}

const allControls = perSnapshot((snapshot): Control[] => {
  const outline = outlineOf(snapshot);
  const page = { outline, labels: new Labels(outline) };
  const elements = outline.elements.filter(kindOf);
  const backings = findBackings(elements, page);
  const backed = new Set(backings.values());
  const groups = groupRadios(elements, outline);
  return elements.flatMap((element) => {
    const kind = kindOf(element);
    if (!kind || backed.has(element)) return [];
    if (kind !== 'radio') return describe(element, kind, page, backings.get(element));
    const radios = groups.get(element);
    return radios ? describeRadios(element, radios, page) : [];
  });
});

/** The controls of a page, or those in or belonging to `within`, in document order. Buttons are not controls. */
export function findControls(snapshot: Snapshot, within?: Element): Control[] {
  const outline = outlineOf(snapshot);
  return allControls(snapshot).filter(
    ({ element }) => !within || outline.holds(within, element) || outline.formOf(element) === within,
  );
}
