import { unescape } from 'node:querystring';
import { crawlFacts, sentForms, type DeadLink, type SentForm } from '../../store/crawl-facts.js';
import { counted, figure } from '../../model/figures.js';
import { NO_ANSWER } from '../../model/finding.js';
import { bar } from './chart.js';
import { html, link, type Content } from './html.js';
import { listing, more, section } from './parts.js';
import type { Subject } from './subject.js';

const MOST_HOLDERS = 5;
const DEEPEST = 12;

/** One word for a POSIX shell, whatever it holds. */
const shellQuoted = (text: string): string => `'${text.replaceAll("'", `'\\''`)}'`;

function holders({ heldBy }: DeadLink): Content {
  const some = heldBy.slice(0, MOST_HOLDERS).map((url) => html`<div>${link(url)}</div>`);
  return heldBy.length > 0 ? [some, more(heldBy.length - MOST_HOLDERS)] : html`<i>the template</i>`;
}

const FORM_ENDINGS = { whole: 'Read to its end', partial: 'Read in part', nothing: 'Nothing', failed: 'A gap' };

function formRow({ page, form, queries, links, onlyHere, ending, note }: SentForm): Content[] {
  const fields = unescape(form.slice(form.indexOf('#form:') + '#form:'.length)).replaceAll(',', ', ');
  const gave = ending ? `${FORM_ENDINGS[ending]}: ${note}` : 'The run ended first';
  return [link(page), fields, figure(queries), figure(links), figure(onlyHere), gave];
}

function depths({ db, run }: Subject): Content {
  const levels = db
    .prepare<[number], [depth: number, pages: number]>(
      `SELECT min(task ->> 'depth', ${DEEPEST}), count(*) FROM tasks
        WHERE run = ? AND kind = 'page' AND ended IS NOT NULL GROUP BY 1 ORDER BY 1`,
    )
    .raw()
    .all(run.id);
  const most = Math.max(...levels.map(([, pages]) => pages));
  const name = (depth: number): string =>
    depth === 0 ? 'The start' : `${counted(depth, 'link')} away${depth === DEEPEST ? ' or more' : ''}`;
  const lines = levels.map(
    ([depth, pages]) =>
      html`<li><span>${name(depth)}</span>${bar(pages / most)}<span class="number">${figure(pages)}</span></li>`,
  );
  return (
    lines.length > 0 &&
    html`<h3>Addresses tried</h3>
      <ol class="depths">
        ${lines}
      </ol>`
  );
}

/** What a link crawl found out about the site. */
export function linksSection(subject: Subject): Content {
  const { deadLinks, redirects, searchForms } = crawlFacts(subject.db, subject.run.id);
  return section(
    'links',
    'What the links led to',
    `${counted(deadLinks.length, 'dead link')}, ${counted(redirects.length, 'redirect')} and ${counted(searchForms.length, 'page')} with a search form.`,
    depths(subject),
    listing(
      'What each form gave',
      sentForms(subject.db, subject.run.id),
      ['Page', 'Fields', '#Queries', '#Links', '#Found no other way', 'Result'],
      formRow,
    ),
    listing('Dead links', deadLinks, ['Address', '#Status', 'Linked from'], (dead) => [
      link(dead.url),
      dead.status === NO_ANSWER ? 'no answer' : dead.status,
      holders(dead),
    ]),
    listing('Search forms', searchForms, ['Page', 'To write a template for it'], ({ url }) => [
      link(url),
      html`<code class="command">deepcrawl init ${shellQuoted(url)}</code>`,
    ]),
    listing('Redirects', redirects, ['From', 'To'], ({ from, to }) => [link(from), link(to)]),
  );
}
