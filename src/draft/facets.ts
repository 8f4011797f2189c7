import { findFacets, type Facet } from '../detect/forms/facets.js';
import { rowsAt } from '../detect/lists/locator.js';
import type { Entry } from './entry.js';
import type { Probe, Prober } from './prober.js';

const OPTIONS_LISTED = 6;

const countOf = (option: string): number => Number(/[([（]\s*([\d,. ]+)[)\]）]$/.exec(option)?.[1]?.replace(/\D/g, ''));

/** The facet whose links reach the most: by their counts if they have any, else by how many they are. */
function finest(facets: Facet[]): Facet | undefined {
  const reach = ({ options }: Facet): number => options.reduce((sum, option) => sum + (countOf(option) || 0), 0);
  return facets.toSorted((a, b) => reach(b) - reach(a) || b.options.length - a.options.length)[0];
}

/**
 * The filter links of the start page, as fields. They are lines to switch on, unless the list `isCut` and the form has
 * no other way to narrow it: then one of them gets a query for each link.
 */
export function facetEntries({ start, list }: Prober, hit: Probe, isCut: boolean): Entry[] {
  const facets = findFacets(start, list ? rowsAt(start, list.rows, list.headed) : []);
  const chosen = isCut && hit.settings.length === 0 ? finest(facets) : undefined;
  return facets.map((facet) => {
    const { label, locator, options } = facet;
    const entry = { key: label, value: { each: locator } };
    if (facet === chosen)
      return { ...entry, guess: true, note: 'the whole list is cut short; a record that no link leads to is not read' };
    return { ...entry, off: true, note: `filter links: ${options.slice(0, OPTIONS_LISTED).join(', ')}` };
  });
}

/** `form`, with the filter links among its fields. A link needs no submit. */
export function withFacets(form: Entry | undefined, facets: Entry[]): Entry[] {
  if (facets.length === 0) return form ? [form] : [];
  const isUsed = facets.some(({ off }) => !off);
  const own = isUsed ? [] : (form?.entries ?? []);
  const fields = own.find(({ key }) => key === 'fields')?.entries ?? [];
  const names = new Set(fields.map(({ key }) => key));
  const all = { key: 'fields', entries: [...fields, ...facets.filter(({ key }) => !names.has(key))] };
  const submit = own.length === 0 ? [{ key: 'submit', value: 'none', off: !isUsed }] : [];
  const within = own.filter(({ key }) => key === 'within');
  const rest = own.filter(({ key }) => key !== 'within' && key !== 'fields');
  return [{ key: 'form', entries: [...within, all, ...submit, ...rest] }];
}
