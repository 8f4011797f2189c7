import type { Fields } from '../../model/record.js';
import { parsed } from '../../store/gathered.js';
import { fieldsOf, keyOf, type Field } from '../../template/template.js';
import { counted, figure } from '../../model/figures.js';
import { bar } from './chart.js';
import { MOST_COUNTED, profileFields, type FieldProfile } from './field-profile.js';
import { html, type Content, type Markup } from './html.js';
import { percent, section, shownValue } from './parts.js';
import { objectsIn, recordName, subTable } from './records.js';
import type { Subject } from './subject.js';

/** A list of this many rows makes a good enough example. */
const TELLING_ROWS = 4;

/** How many records there are, or rows of a list. */
interface Count {
  count: number;
  of: 'record' | 'row';
}

function card(name: string, field: Field | undefined, profile: FieldProfile, all: Count, isKey: boolean): Markup {
  const { filled, least, most, isVaried, distinct, example } = profile;
  const common = profile.commonest();
  const variety = isVaried
    ? `Over ${figure(MOST_COUNTED)} different values`
    : counted(distinct, 'value', 'different values');
  const isOrdered = (field?.type === 'date' || typeof example === 'number') && least !== most;
  const values = common.map(
    ([text, count]) =>
      html`<li>
        <span>${shownValue(text)}</span>${bar(count / common[0]![1], 'capped')}<span class="number"
          >${figure(count)}</span
        >
      </li>`,
  );
  return html`<article class="field">
    <h3>
      <span>${name} ${isKey && html`<small>key</small>`}</span>
      <span class="number">${percent(filled / all.count)} filled</span>
    </h3>
    <div class="track">${bar(filled / all.count)}</div>
    <p class="note">
      ${filled > 0 ? variety : 'No values'}${isOrdered && `, from ${least} to ${most}`}.
      ${filled < all.count && `Empty in ${counted(all.count - filled, all.of)}.`}
    </p>
    ${
      values.length > 0
        ? html`<ol>
            ${values}
          </ol>`
        : filled > 0 && html`<p class="example">Such as ${shownValue(example)}</p>`
    }
  </article>`;
}

function cards(rows: () => Iterable<Fields>, declared: Record<string, Field>, all: Count, key: string[] = []): Markup {
  const profiles = [...profileFields(rows)];
  return html`<div class="fields">
    ${profiles.map(([name, each]) => card(name, declared[name], each, all, key.includes(name)))}
  </div>`;
}

/** The fields of a list's objects, and the list of one record as an example. */
function listPart(name: string, field: Field, records: () => Iterable<Fields>, key: string[]): Content {
  let example: Fields | undefined;
  let count = 0;
  for (const record of records()) {
    const { length } = objectsIn(record[name]);
    count += length;
    if (length > 0 && objectsIn(example?.[name]).length < Math.min(length, TELLING_ROWS)) example = record;
  }
  if (!example) return html`<h3 class="list">${name} <small>no rows</small></h3>`;
  function* rows(): Generator<Fields> {
    for (const record of records()) yield* objectsIn(record[name]);
  }
  return html`<h3 class="list">${name} <small>${counted(count, 'row')} in all</small></h3>
    ${cards(rows, field.fields!, { count, of: 'row' })}
    <p class="note sample">For example, in ${recordName({ fields: example, sources: undefined }, key)}:</p>
    ${subTable(name, objectsIn(example[name]))}`;
}

export function fieldsSection({ db, run, template, gathered, summary }: Subject): Content {
  if (gathered.count === 0) return undefined;
  const rows = db.prepare<[number], string>('SELECT fields FROM gathered WHERE +run = ?').pluck();
  const records = (): Iterable<Fields> => parsed(rows.iterate(run.id));
  const declared = fieldsOf(template);
  const key = keyOf(template);
  const lists = Object.entries(declared).filter(([, field]) => field.fields);
  function* withoutLists(): Generator<Fields> {
    for (const record of records()) {
      for (const [name] of lists) delete record[name];
      yield record;
    }
  }
  const textless = summary?.documentsWithoutText;
  return section(
    'fields',
    'What the records hold',
    [
      'How often each field has a value, and its commonest values.',
      textless ? ` ${counted(textless, 'document')} gave no text, as scans do.` : '',
    ],
    cards(withoutLists, declared, { count: gathered.count, of: 'record' }, key),
    lists.map(([name, field]) => listPart(name, field, records, key)),
  );
}
