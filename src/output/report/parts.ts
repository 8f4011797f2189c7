import type { Value } from '../../model/record.js';
import { figure } from '../../model/figures.js';
import { html, link, type Content, type Markup } from './html.js';

const MOST_LISTED = 200;

export function section(id: string, title: string, lead: Content, ...body: Content[]): Markup {
  return html`<section id="${id}">
    <h2>${title}</h2>
    ${lead && html`<p class="lead">${lead}</p>`}${body}
  </section>`;
}

/** A row of one cell across the table, which belongs to the row above. */
export interface WideRow {
  across: Content;
}

/** A heading that starts with `#` marks a column of numbers. */
export function table(headings: string[], rows: (Content[] | WideRow)[]): Markup {
  const kind = (at: number): string => (headings[at]!.startsWith('#') ? 'number' : '');
  const head = headings.map((text, at) => html`<th class="${kind(at)}">${text.replace(/^#/, '')}</th>`);
  const line = (cells: Content[]): Markup =>
    html`<tr>
      ${cells.map((cell, at) => html`<td class="${kind(at)}">${cell}</td>`)}
    </tr>`;
  const wide = ({ across }: WideRow): Markup =>
    html`<tr class="wide">
      <td colspan="${headings.length}">${across}</td>
    </tr>`;
  return html`<table>
    <thead>
      <tr>
        ${head}
      </tr>
    </thead>
    <tbody>
      ${rows.map((row) => (Array.isArray(row) ? line(row) : wide(row)))}
    </tbody>
  </table>`;
}

/** Owns up to what a list leaves out. */
export function more(left: number, where = ''): Content {
  return left > 0 && html`<p class="note">And ${figure(left)} more. ${where}</p>`;
}

/** A titled table of the first of some items, or nothing if there are none. */
export function listing<T>(title: string, items: T[], headings: string[], cells: (item: T) => Content[]): Content {
  if (items.length === 0) return undefined;
  const rows = items.slice(0, MOST_LISTED).map(cells);
  return [html`<h3>${title}</h3>`, table(headings, rows), more(items.length - MOST_LISTED)];
}

export function textOf(value: Value): string {
  return typeof value === 'string' ? value : JSON.stringify(value);
}

export function shownValue(value: Value | undefined): Markup {
  const text = Array.isArray(value) ? value.map(textOf).join('; ') : textOf(value ?? '');
  return text === '' ? html`<i>empty</i>` : link(text);
}

/** Never rounds a share up to all, nor down to none. */
export function percent(share: number): string {
  if (share > 0 && share < 0.01) return '<1%';
  return `${share < 1 ? Math.min(99, Math.round(share * 100)) : 100}%`;
}

export function moment(at: number, timeZone: string): string {
  return new Date(at).toLocaleString('en-GB', { timeZone, dateStyle: 'medium', timeStyle: 'short' });
}
