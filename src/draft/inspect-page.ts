import { faceOf } from '../detect/buttons.js';
import { realOptions } from '../detect/forms/controls.js';
import { findFacets, type Facet } from '../detect/forms/facets.js';
import { findForms, type DetectedForm, type FormControl } from '../detect/forms/forms.js';
import { findLists, recordsOf, type RecordList } from '../detect/lists/lists.js';
import { mainText, type MainText } from '../detect/article/main-text.js';
import { findPager, type Pager } from '../detect/pagers/pager.js';
import type { Fields } from '../model/record.js';
import type { Snapshot } from '../model/snapshot.js';

export interface FieldReport extends Pick<FormControl, 'label' | 'role' | 'domain' | 'dateFormat' | 'purpose'> {
  /** The `name` that it submits under, or else its id. */
  name: string | null;
  /** The text of each real option. */
  options?: string[];
}

export interface FormReport extends Pick<DetectedForm, 'kind' | 'sure'> {
  fields: FieldReport[];
  /** The labels of the two ends of each range. */
  ranges: string[][];
  /** The text on the submit button; empty for an icon. */
  submit: string | null;
}

export interface ListReport extends Pick<RecordList, 'rows' | 'count' | 'fields'> {
  /** What a run would read on this page with these `rows` and `fields`. */
  records: Fields[];
}

/** All that detection makes of one page, as plain JSON. */
export interface PageReport extends MainText {
  forms: FormReport[];
  /** Groups of links that filter the first list. */
  facets: Facet[];
  lists: ListReport[];
  /** Null where there are only numbered links. */
  next: Pick<Pager, 'href' | 'text'> | null;
  /** What a template would say under `pages`. */
  pages: Partial<Record<Pager['kind'], string>> | null;
}

function reportField(field: FormControl): FieldReport {
  const { label, role, domain, dateFormat, purpose } = field;
  const { name, id } = (field.backing ?? field.element).attribs;
  const options = domain === 'options' ? realOptions(field).map(({ text, value }) => text || value) : undefined;
  return { name: name ?? id ?? null, label, role, domain, dateFormat, purpose, options };
}

function reportForm({ kind, sure, fields, ranges, submit }: DetectedForm): FormReport {
  return {
    kind,
    sure,
    fields: fields.filter((field) => field.kind !== 'hidden').map(reportField),
    ranges: ranges.map((ends) => ends.map(({ label, names }) => label ?? names[0] ?? '')),
    submit: submit ? faceOf(submit) : null,
  };
}

export function reportPage(page: Snapshot): PageReport {
  const lists = findLists(page);
  const pager = findPager(page, lists[0]?.elements);
  return {
    forms: findForms(page).map(reportForm),
    facets: lists[0] ? findFacets(page, lists[0].elements) : [],
    lists: lists.map(({ rows, count, fields }) => ({
      rows,
      count,
      fields,
      records: recordsOf(page, { rows, fields }),
    })),
    next: pager && pager.kind !== 'numbers' ? { href: pager.href, text: pager.text } : null,
    pages: pager ? { [pager.kind]: pager.locator } : null,
    ...mainText(page),
  };
}
