import { parsed } from '../../store/gathered.js';
import { fieldsOf, keyOf, type Field } from '../../template/template.js';
import { counted, figure } from '../../model/figures.js';
import { bar } from './chart.js';
import { MOST_COUNTED, profileFields, type FieldProfile } from './field-profile.js';
import { html, type Content, type Markup } from './html.js';
import { percent, section, shownValue } from './parts.js';
import type { Subject } from './subject.js';

function card(name: string, field: Field | undefined, profile: FieldProfile, records: number, isKey: boolean): Markup {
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
      <span class="number">${percent(filled / records)} filled</span>
    </h3>
    <div class="track">${bar(filled / records)}</div>
    <p class="note">
      ${filled > 0 ? variety : 'No values'}${isOrdered && `, from ${least} to ${most}`}.
      ${filled < records && `Empty in ${counted(records - filled, 'record')}.`}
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

export function fieldsSection({ db, run, template, gathered }: Subject): Content {
  if (gathered.count === 0) return undefined;
  const rows = db.prepare<[number], string>('SELECT fields FROM gathered WHERE +run = ?').pluck();
  const profiles = profileFields(() => parsed(rows.iterate(run.id)));
  const declared = fieldsOf(template);
  const key = keyOf(template);
  const cards = [...profiles].map(([name, each]) =>
    card(name, declared[name], each, gathered.count, key.includes(name)),
  );
  return section(
    'fields',
    'What the records hold',
    'How often each field has a value, and its commonest values.',
    html`<div class="fields">${cards}</div>`,
  );
}
