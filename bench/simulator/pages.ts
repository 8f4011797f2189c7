import type { Design, Permit } from './design.js';

/** What a visitor has put in the form. */
export interface Search {
  district: string;
  from: string;
  to: string;
  name: string;
}

export const BLANK_SEARCH: Search = { district: '', from: '', to: '', name: '' };

/** One page of a list, as the site is about to draw it. */
export interface ListView {
  form: Search;
  districts: string[];
  rows: Permit[];
  count: string | undefined;
  isCut: boolean;
  number: number;
  pages: number;
  hasPager: boolean;
  hasNames: boolean;
  linkTo(permit: Permit): string | undefined;
  pageAddress(number: number): string;
}

const framed = (title: string, body: string): string =>
  `<!doctype html><html><head><title>${title}</title></head><body><header><a href="/">Permit register</a></header><main>${body}</main><footer>Planning office</footer></body></html>`;

export const NOTICE =
  '<!doctype html><html><head><title>Maintenance</title></head><body><h1>The service is temporarily unavailable</h1></body></html>';
export const EXPIRED = framed('Expired', '<h1>Your session has expired</h1>');
export const NOT_FOUND = framed('Not found', '<h1>Not found</h1>');

function formOf(search: Search, districts: string[]): string {
  const options = districts.map((each) => `<option${each === search.district ? ' selected' : ''}>${each}</option>`);
  const box = (label: string, name: keyof Search): string =>
    `<label>${label} <input name="${name}" value="${search[name]}"></label>`;
  const select = `<label>District <select name="district"><option value="">All</option>${options.join('')}</select></label>`;
  return `<form action="/list">${select}${box('From', 'from')}${box('To', 'to')}${box('Name', 'name')}<button>Search</button></form>`;
}

export const formPage = (districts: string[]): string => framed('Search', formOf(BLANK_SEARCH, districts));

function nextLink({ lastNext }: Design, view: ListView): string {
  const link = (number: number): string => `<a class="next" href="${view.pageAddress(number)}">Next</a>`;
  if (view.number < view.pages || lastNext === 'empty page') return link(view.number + 1);
  if (lastNext === 'same page') return link(view.number);
  return lastNext === 'disabled' ? '<a class="next disabled" aria-disabled="true">Next</a>' : '';
}

function numberLinks(view: ListView): string {
  const near = [-2, -1, 0, 1, 2].map((offset) => view.number + offset).filter((at) => at >= 1 && at <= view.pages);
  return near
    .map((at) => (at === view.number ? `<b>${at}</b>` : `<a href="${view.pageAddress(at)}">${at}</a>`))
    .join(' ');
}

/** A `data-more` address is one that a script would fetch, to add its rows to those that show. */
function pagerOf(design: Design, view: ListView): string {
  if (!view.hasPager || design.pager === 'none') return '';
  if (design.pager === 'next') return `<nav class="pager">${nextLink(design, view)}</nav>`;
  if (design.pager === 'numbers') return `<nav class="pager">${numberLinks(view)}</nav>`;
  if (view.number >= view.pages) return '';
  const more = `data-more="${view.pageAddress(view.number + 1)}"`;
  return design.pager === 'more' ? `<button class="more" ${more}>Load more</button>` : `<div ${more}></div>`;
}

function tableOf(view: ListView): string {
  const rows = view.rows.map((permit) => {
    const { id, name, issued, district } = permit;
    const link = view.linkTo(permit);
    const cells = [link ? `<a href="${link}">${id}</a>` : id, ...(view.hasNames ? [name] : []), issued, district];
    return `<tr><td>${cells.join('</td><td>')}</td></tr>`;
  });
  const headers = ['Permit', ...(view.hasNames ? ['Name'] : []), 'Issued', 'District'];
  return `<table id="permits"><thead><tr><th>${headers.join('</th><th>')}</th></tr></thead><tbody>${rows.join('')}</tbody></table>`;
}

export function listPage(design: Design, view: ListView): string {
  const form = formOf(view.form, view.districts);
  if (view.rows.length === 0) return framed('Results', `${form}<p>No permits match.</p>`);
  const count = view.count === undefined ? '' : `<p class="count">${view.count} found</p>`;
  const cut = view.isCut ? '<p class="cut">Not all are shown. Narrow your search.</p>' : '';
  return framed('Results', form + count + cut + tableOf(view) + pagerOf(design, view));
}

export const detailPage = ({ id, name, fee }: Permit): string =>
  framed(
    `Permit ${id}`,
    `<article class="permit"><h1>Permit ${id}</h1><dl class="facts"><dt>Holder</dt><dd>${name}</dd><dt>Fee</dt><dd>${fee}</dd></dl></article>`,
  );

export const fileOf = ({ id }: Permit): string => `%PDF-1.4\n${`${id} `.repeat(40)}\n%%EOF\n`;
