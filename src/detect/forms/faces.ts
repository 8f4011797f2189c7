import type { Element } from 'domhandler';
import { outlineOf, perSnapshot, type Outline } from '../../dom/outline.js';
import { textInSight, isOutOfSight } from '../../dom/text.js';
import { ancestors, lineage } from '../../dom/tree.js';
import type { Snapshot } from '../../model/snapshot.js';
import { hasWords, shortText, squeeze } from '../wording.js';
import { captionBefore, takesInput, tidyCaption } from './captions.js';
import type { Control } from './control.js';
import { Labels } from './labels.js';

/** The most elements that the closed face of a widget has, and how deep its control lies in it. */
const MOST_INSIDE = 60;
const MOST_LEVELS = 6;

/** An input that only carries the value of a widget, and that no person types in. */
export function isCarrier({ name, attribs }: Element): boolean {
  return name === 'input' && (attribs.type === 'hidden' || attribs['aria-hidden'] === 'true');
}

/** The parts of a date box in which day, month and year are typed one by one. */
export function segmentsOf(face: Element, outline: Outline): Element[] {
  return outline.inside(face, MOST_INSIDE).filter(({ attribs }) => attribs.role === 'spinbutton');
}

function isFace(element: Element, outline: Outline): boolean {
  const { name, attribs } = element;
  if (!outline.isVisible(element) || (takesInput(element) && name !== 'button')) return false;
  const { role, tabindex, 'aria-haspopup': popup = 'false' } = attribs;
  const isFocusable = role === undefined && Number(tabindex) >= 0 && /^(div|span)$/.test(name);
  const opens = role === 'combobox' || popup !== 'false' || (name === 'button' && 'aria-expanded' in attribs);
  if (role === 'group') return outline.size(element) <= MOST_INSIDE && segmentsOf(element, outline).length >= 3;
  if (role !== 'combobox' && outline.size(element) > 5 * MOST_INSIDE) return false;
  const isTextBox = (inner: Element): boolean =>
    inner.name === 'input' && outline.isVisible(inner) && !isCarrier(inner);
  return (opens || isFocusable) && !outline.inside(element, MOST_INSIDE).some(isTextBox);
}

function describeFace(element: Element, outline: Outline, labels: Labels): Control {
  const { attribs } = element;
  // A face is often labelled by its caption and by itself, and then its name would change with its value.
  const referenced = (attribs['aria-labelledby']?.split(/\s+/) ?? [])
    .flatMap((id) => outline.byId(id, element) ?? [])
    .filter((part) => !outline.holds(element, part))
    .map((part) => tidyCaption(shortText(part)));
  const stated = [...labels.explicit(element), ...referenced, attribs['aria-label']].filter(Boolean);
  const captions = stated.length > 0 ? stated : [captionBefore(element)];
  const names = [...captions, attribs.title, attribs.name, attribs.id, shortText(element)];
  return {
    kind: 'face',
    element,
    label: captions[0] ?? null,
    names: [...new Set(names.map((name) => squeeze(name ?? '')).filter(hasWords))],
    options: [],
    visible: true,
  };
}

/** The widgets of a page that stand for a control and have no text box: mostly drop-downs made of plain elements. */
export const findFaces = perSnapshot((snapshot): Control[] => {
  const outline = outlineOf(snapshot);
  const faces = new Set(outline.elements.filter((element) => isFace(element, outline)));
  const outermost = [...faces].filter((face) => !ancestors(face).some((box) => faces.has(box)));
  const labels = outermost.length > 0 ? new Labels(outline) : undefined;
  return outermost.map((face) => describeFace(face, outline, labels!));
});

/** The boxes round a control that hold no other control and no label, the innermost first. */
export function widgetBoxes(dom: Snapshot, control: Element): Element[] {
  const outline = outlineOf(dom);
  const faces = new Set(findFaces(dom).map(({ element }) => element));
  const isForeign = (inner: Element): boolean => {
    if (outline.holds(control, inner) || outline.holds(inner, control) || !outline.isVisible(inner)) return false;
    return (
      /^(label|select|textarea)$/.test(inner.name) || (inner.name === 'input' && !isCarrier(inner)) || faces.has(inner)
    );
  };
  const boxes = lineage(control, MOST_LEVELS);
  const beyond = boxes.findIndex(
    (box) => /^(form|body|tr)$/.test(box.name) || outline.inside(box, 5 * MOST_INSIDE).some(isForeign),
  );
  return beyond < 0 ? boxes : boxes.slice(0, Math.max(beyond, 1));
}

/** The captions before a widget as a whole. What stands just before its control may be the value that it shows. */
export function widgetCaptions(dom: Snapshot, control: Element): string[] {
  return widgetBoxes(dom, control).flatMap((box) => captionBefore(box) ?? []);
}

/** What a widget shows as its value: the text in its box, or else the nearest text round that. */
export function shownBy(dom: Snapshot, { element }: Control): string {
  const value = element.name === 'input' ? element.attribs.value?.trim() : undefined;
  const texts = value ? [value] : widgetBoxes(dom, element).map(textInSight);
  return texts.find(hasWords) ?? '';
}

/** Whether the markup says that a control offers a list. */
export function offersList({ kind, element }: Control): boolean {
  const says = ({ attribs }: Element): boolean =>
    attribs.role === 'combobox' ||
    attribs['aria-haspopup'] === 'listbox' ||
    /list|both/.test(attribs['aria-autocomplete'] ?? '');
  if (kind === 'face') return element.attribs.role !== 'group';
  return kind === 'text' && element.attribs['aria-haspopup'] !== 'dialog' && lineage(element, 3).some(says);
}

/** The widget that a script has drawn next to a select, which it keeps out of sight. */
export function faceOfSelect(dom: Snapshot, { element: select }: Control, controls: Control[]): Control | undefined {
  if (!isOutOfSight(select) && select.attribs['aria-hidden'] !== 'true') return undefined;
  const outline = outlineOf(dom);
  const isClosedBox = (control: Control): boolean =>
    control.kind === 'text' &&
    control.visible &&
    !control.element.attribs.name &&
    ('readonly' in control.element.attribs || offersList(control));
  const beside = outline.elements[outline.order(select) + outline.size(select) + 1];
  if (beside?.parent !== select.parent || !beside) return undefined;
  return [...findFaces(dom), ...controls.filter(isClosedBox)].find(({ element }) => outline.holds(beside, element));
}
