import { realOptions } from '../detect/forms/controls.js';
import { valueOf } from '../forms/naming.js';
import type { Entry } from './entry.js';
import { sets } from './move.js';
import { type Named, type SearchForm } from './search-form.js';
import type { Coverage } from './splits.js';

const OPTIONS_LISTED = 6;
const FIELDS_LISTED = 25;

/** A control that the template leaves alone, as a line to switch on. */
function spare(control: Named, isIdle: boolean): Entry {
  const { name: key, domain, dateFormat, purpose } = control;
  const options = realOptions(control).map(({ text }) => text);
  const more = options.length > OPTIONS_LISTED ? ` and ${options.length - OPTIONS_LISTED} more` : '';
  const takes = {
    options:
      options.length > 0
        ? options.slice(0, OPTIONS_LISTED).join(', ') + more
        : 'its options come later, as from a choice above it',
    date: `a date${dateFormat ? `, as ${dateFormat}` : ''}`,
    number: 'a number',
    text: 'text',
    flag: 'a checkbox',
  }[domain];
  const sorts = purpose === 'sort' ? 'only sorts; ' : '';
  const does = isIdle ? 'made no difference to the results; ' : sorts;
  const held = domain === 'flag' ? 'checked' in control.element.attribs : valueOf(control);
  const value = domain === 'options' ? (options[0] ?? '') : held;
  return { key, value, off: true, note: does + takes };
}

/** The `form` of the template: the fields in the order of the page, then the splits. */
export function formSection(form: SearchForm, { moves, reserves, idle }: Coverage, resize?: Entry): Entry {
  const chosen = moves.flatMap(({ fields }) => fields ?? []);
  const splits = [...moves.flatMap(({ split }) => split ?? []), ...reserves];
  const inSplit = new Set(splits.flatMap(({ value }) => Object.values(value as object).flat()));
  const unused = form.controls.filter(({ name }) => !sets(moves, name) && !inSplit.has(name)).slice(0, FIELDS_LISTED);
  const fields = form.controls.flatMap(
    (control) =>
      chosen.find(({ key }) => key === control.name) ??
      (unused.includes(control) ? spare(control, idle.includes(control.name)) : []),
  );
  const within = chosen.length + splits.length === 0 ? form.locator : form.within;
  return {
    key: 'form',
    entries: [
      ...(within ? [{ key: 'within', value: within }] : []),
      ...(fields.length > 0 ? [{ key: 'fields', entries: fields }] : []),
      ...(resize ? [{ key: 'after', entries: [resize] }] : []),
      ...(splits.length > 0
        ? [{ key: 'split', entries: splits, note: 'how to narrow a query that the site cuts short' }]
        : []),
    ],
  };
}
