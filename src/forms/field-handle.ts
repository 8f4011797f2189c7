import type { Element } from 'domhandler';
import { findControls, type Control } from '../detect/forms/controls.js';
import { findFaces } from '../detect/forms/faces.js';
import { childElements, lineage } from '../dom/tree.js';
import type { Snapshot } from '../model/snapshot.js';
import type { Form } from '../template/template.js';
import { controlNamed, controlNames, unlessMismatch } from './naming.js';

/** Where an element stands, by the place of each box round it among its like. */
function pathOf(element: Element): string {
  const placeOf = (step: Element): number =>
    childElements(step.parent!)
      .filter(({ name, attribs }) => name === step.name && firstClass(attribs) === firstClass(step.attribs))
      .indexOf(step);
  const firstClass = (attribs: Element['attribs']): string | undefined => attribs.class?.split(' ')[0];
  return lineage(element)
    .map((step) => `${step.name} ${placeOf(step)}`)
    .join();
}

/** Finds a field's control on page after page. Once found it keeps its name, even if its label gives way to its value. */
export function controlFinder(form: Form, name: string): (dom: Snapshot) => Control {
  let last: { control: Control; url: string } | undefined;
  const named = (dom: Snapshot): Control => controlNamed(dom, name, form.within, controlNames(form));

  function inSamePlace(dom: Snapshot): Control | undefined {
    if (!last || last.url !== dom.url) return undefined;
    const { kind, element } = last.control;
    const isAlike = (other: Control): boolean =>
      other.kind === kind &&
      other.element.attribs.id === element.attribs.id &&
      other.element.attribs.name === element.attribs.name;
    const alike = [...findControls(dom), ...findFaces(dom)].filter(isAlike);
    return element.attribs.id ? alike[0] : alike.find((other) => pathOf(other.element) === pathOf(element));
  }

  return (dom) => {
    const control = unlessMismatch(() => named(dom)) ?? inSamePlace(dom) ?? named(dom);
    last = { control, url: dom.url };
    return control;
  };
}

/** The format in which the template writes a field's dates, if it makes them itself. */
export function dateFormatOf({ fields, split }: Form, name: string): string | undefined {
  const domain = fields.find((field) => field.name === name)?.domain;
  const range = split.find((each) => each.kind === 'range' && (each.from === name || each.to === name));
  const scale = range?.kind === 'range' ? range.scale : domain?.kind === 'sequence' && domain.scale;
  return scale && scale.unit === 'date' ? scale.format : undefined;
}

/** Whether a split makes up the field's values, so that they are no choice from a list. */
export function isFreeText({ split }: Form, name: string): boolean {
  return split.some((each) => (each.kind === 'prefix' || each.kind === 'keywords') && each.control === name);
}
