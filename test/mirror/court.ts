import { createHash } from 'node:crypto';

export const NO_CHANGES = { added: 0, changed: 0, removed: 0 };
export const ERROR = { status: 500, body: '<h1>Error</h1>' };

/** Options for a run with no browser, which takes place `days` from now. */
export function plain(desk, args = [], days = 0) {
  desk.write(
    'clock.mjs',
    `const Real = Date;
    globalThis.Date = class extends Real {
      constructor(...given) { super(...(given.length > 0 ? given : [Date.now()])); }
      static now() { return Real.now() + ${days} * 86_400_000; }
    };`,
  );
  return { args: ['--engine', 'http', ...args], env: { NODE_OPTIONS: `--import ${desk.path('clock.mjs')}` } };
}

/** A register of cases by county, each with a page and a paper. `site.intercept` may answer in its place. */
export async function startCourt(desk, { cases = 12, pageSize = 5, counties = ['Ash', 'Elm'], etags = false } = {}) {
  const options = counties.map((name) => `<option>${name}`).join('');
  const form = `<form action="/list"><label>County <select name="c"><option value="">Choose${options}</select></label><button>Search</button></form>`;

  function list(query) {
    const hits = site.cases.filter(({ county }) => county === query.c);
    const from = Number(query.from ?? 0);
    const rows = hits
      .slice(from, from + pageSize)
      .map(({ id, status }) => `<tr><td><a href="/case/${id}">${id}</a><td>${status}`);
    const next =
      from + pageSize < hits.length ? `<a rel="next" href="/list?c=${query.c}&from=${from + pageSize}">Next</a>` : '';
    return `<p class="count">${hits.length} cases</p><table><tr><th>Case<th>Status${rows.join('')}</table>${next}`;
  }

  function usual({ path, query, found }) {
    if (path === '/') return form;
    if (path === '/list') return list(query);
    if (!found) return undefined;
    if (path.startsWith('/paper/'))
      return { headers: { 'content-type': 'application/pdf' }, body: `%PDF-1.4\n${found.paper}\n%%EOF` };
    const facts = `<dl><dt>Judge<dd>${found.judge}<dt>Fee<dd>${found.fee} EUR</dl>`;
    return {
      body: `<!doctype html><meta charset="utf-8"><h1>Case ${found.id}</h1>${facts}<a class="paper" href="/paper/${found.id}.pdf">PDF</a>`,
    };
  }

  const site = await desk.site((request) => {
    request.found = site.cases.find(({ id }) => request.path.includes(id));
    const reply = site.intercept?.(request, usual(request)) ?? usual(request);
    if (!etags || !request.found || reply.status) return reply;
    const etag = `"${createHash('md5').update(reply.body).digest('hex')}"`;
    request.isUnchanged = request.headers['if-none-match'] === etag;
    return request.isUnchanged ? { status: 304, headers: { etag } } : { ...reply, headers: { ...reply.headers, etag } };
  });
  site.newCase = (at) => ({
    id: `C-${10_007 + at * 37}`,
    county: counties[at % counties.length],
    status: 'Open',
    judge: ['Abara', 'Moreau', 'Tanaka'][at % 3],
    fee: 100 + at,
    paper: `Complaint ${at}`,
  });
  site.cases = Array.from({ length: cases }, (_, at) => site.newCase(at));
  site.records = (...names) =>
    site.cases.map((each) => Object.fromEntries(['id', 'status', 'judge', ...names].map((name) => [name, each[name]])));
  site.template = ({ results = {}, fields = {}, ...more } = {}) => ({
    start: `${site.url}/`,
    form: { fields: { County: { each: 'option' } } },
    results: {
      rows: 'tr',
      key: 'id',
      fields: { id: { column: 'Case' }, status: { column: 'Status' } },
      total: '.count',
      ...results,
    },
    pages: { next: 'a[rel=next]' },
    detail: { link: 'a', fields: { judge: { label: 'Judge' }, ...fields } },
    pace: { rate: 'unlimited', retries: 0 },
    ...more,
  });
  /** Runs a template, and also gives the paths that this asked for. */
  site.run = async (template, given) => {
    const mark = site.requests.length;
    const run = await desk.run(template, given);
    const requests = site.requests.slice(mark).filter(({ path }) => path !== '/robots.txt');
    const asked = (start) => requests.filter(({ path }) => path.startsWith(start)).map(({ path }) => path);
    return { ...run, requests, asked };
  };
  return site;
}

export const FEE = { fee: { label: 'Fee', type: 'number' } };
export const PAPER = { paper: { select: 'a.paper', download: true } };
