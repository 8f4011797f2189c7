import type { Element } from 'domhandler';
import type { Snapshot } from '../../model/snapshot.js';
import { leadsSomewhere } from '../buttons.js';
import { describeField, wordsOf, type FormControl } from './fields.js';
import { groupControls, type Group } from './groups.js';
import { judgeForm, looksLikeQuery, type Verdict } from './kind.js';
import { pairRanges } from './ranges.js';
import { outlineOf, type Outline } from '../../dom/outline.js';
import { lineage } from '../../dom/tree.js';
import { chooseSubmit } from './submit.js';
import { wordPattern } from '../wording.js';

export type { FormControl } from './fields.js';

export interface DetectedForm extends Verdict {
  /** The `<form>`, or else the box around the controls. */
  element: Element;
  submit?: Element;
  /** Hidden inputs included. */
  fields: FormControl[];
  ranges: [from: FormControl, to: FormControl][];
}

const MOST_IN_ROW = 30;
const PLACE = wordPattern('zip[a-z]*|post ?(?:al)? ?code|location|city|near|where|radius|distance|plz');
const SUBJECT = wordPattern('title|name|words?|text|subject|titel|titre|titulo|标题|名称|タイトル');

/** The boxes for the words sought: those that say so, or else the likeliest one that takes free text. */
function queryFields(free: FormControl[]): FormControl[] {
  const boxes = free.filter(({ kind, domain }) => kind === 'text' && domain === 'text');
  const notPlaces = boxes.filter((box) => !PLACE.test(wordsOf(box)));
  const declared = notPlaces.filter(looksLikeQuery);
  if (declared.length > 0) return declared;
  const likeliest = notPlaces.find((box) => SUBJECT.test(wordsOf(box))) ?? notPlaces[0] ?? boxes.find(looksLikeQuery);
  return likeliest ? [likeliest] : [];
}

/** A checkbox in a table row with a link selects a result, where the results lie inside the form. */
function marksRecord({ kind, element }: FormControl, outline: Outline): boolean {
  const row = kind === 'checkbox' ? lineage(element, 3).find(({ name }) => name === 'tr') : undefined;
  return row !== undefined && outline.inside(row, MOST_IN_ROW).some(leadsSomewhere);
}

function describeForm(group: Group, outline: Outline): DetectedForm {
  const fields = group.controls.map(describeField);
  const ranges = pairRanges(fields);
  const verdict = judgeForm(group, fields, ranges.length > 0, outline);
  const shown = fields.filter(({ kind }) => kind !== 'hidden');
  if (verdict.kind === 'search') {
    const ends = new Set(ranges.flat());
    for (const field of shown) field.role = field.purpose || marksRecord(field, outline) ? 'other' : 'filter';
    for (const field of queryFields(shown.filter((free) => !ends.has(free)))) field.role = 'query';
  }
  const isVisible = shown.some(({ visible }) => visible);
  const buttons = group.buttons.filter((button) => !isVisible || outline.isVisible(button));
  const submit = chooseSubmit(
    outline,
    shown.map(({ element }) => element),
    buttons,
  );
  return { ...verdict, element: group.element, fields, ranges, ...(submit && { submit }) };
}

/** Every form on the page, in frames and without a `<form>` element too, in document order. */
export function findForms(snapshot: Snapshot): DetectedForm[] {
  const outline = outlineOf(snapshot);
  return groupControls(snapshot).map((group) => describeForm(group, outline));
}
