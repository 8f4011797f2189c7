import type { CalendarName } from '../dates/tokens.js';
import type { Written } from './schema.js';
import type { Field } from './template.js';

function withNested(fields: Record<string, Field> = {}): Field[] {
  return Object.values(fields).flatMap((field) => [field, ...withNested(field.fields)]);
}

/** Gives the template's `calendar` to each date field and range of dates that names none of its own. */
export function applyCalendar({ results, detail, form }: Written, calendar: CalendarName): void {
  const fields = [results, ...detail].flatMap((part) => withNested(part?.fields));
  for (const field of fields) if (field.type === 'date') field.calendar ??= calendar;
  const stepped = [...(form?.fields.map(({ domain }) => domain) ?? []), ...(form?.split ?? [])];
  const scales = stepped.flatMap((each) => ('scale' in each ? each.scale : []));
  for (const scale of scales) if (scale.unit === 'date') scale.calendar ??= calendar;
}
