import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';

export interface Shape {
  offices: number;
  /** Records at each office. */
  each: number;
  pageSize: number;
  latencyMs?: number;
  host?: string;
  /** Every page also asks for three things that no record needs. */
  isChatty?: boolean;
  /** `revise` changes one record in this many. Default 100. */
  revisesOneIn?: number;
}

export interface Site {
  url: string;
  records: number;
  /** When each document or data request came. */
  arrivals: number[];
  /** The fewest requests that reach every record and its details. */
  fewest: number;
  /** How many bytes of pages it has sent. */
  sentBytes(): number;
  /** Changes the owner and the certificate of some records. */
  revise(to?: number): void;
  template(pace: object, kind?: 'details' | 'list' | 'json'): object;
  close(): void;
}

const times = (count: number, write: (at: number) => string): string =>
  Array.from({ length: count }, (_, at) => write(at)).join('');

/** The weight of a real portal: 13 kB of markup on every page, and a script and a style sheet that may be cached. */
const ASSETS: Record<string, [type: string, body: string]> = {
  '/portal.css': ['text/css', times(1400, (at) => `.s${at} { padding: ${at % 7}px; z-index: ${at} }\n`)],
  '/portal.js': [
    'text/javascript',
    `(() => { ${times(1400, (at) => `function step${at}(x) { return String(x).repeat(${at}) }\n`)} })()`,
  ],
  '/crest.svg': ['image/svg+xml', '<svg xmlns="http://www.w3.org/2000/svg"/>'],
};
const TYPES: Record<string, string> = { api: 'application/json', certificate: 'text/plain' };
const FRAME = `<!doctype html><meta charset="utf-8"><link rel="stylesheet" href="/portal.css"><script src="/portal.js"></script><img src="/crest.svg">
  <nav><ul>${times(190, (at) => `<li class="s${at}"><a href="/service/${at}">Public service number ${at}</a></li>`)}</ul></nav>`;
const CHATTER = `<header></header><aside></aside><footer></footer><script>
  for (const box of document.querySelectorAll('header, aside, footer'))
    fetch('/part/' + box.localName).then((reply) => reply.text()).then((text) => (box.textContent = text))</script>`;
const APP = `<button id="next" disabled>Next</button><ol></ol><script>
  async function load(page) {
    const { items, more } = await (await fetch('/api?' + new URLSearchParams({ office: document.forms[0].office.value, page }))).json();
    document.querySelector('ol').innerHTML = items.map(({ id }) => '<li>' + id).join('');
    Object.assign(document.querySelector('#next'), { disabled: !more, onclick: () => load(page + 1) });
  }
  document.forms[0].onsubmit = () => (load(1), false)</script>`;

/** A register of licences on loopback: a form, pages of results and a page for each licence; under /app, the same as JSON. */
export async function startSite(shape: Shape): Promise<Site> {
  const { offices, each, pageSize, latencyMs = 0, host = '127.0.0.1', isChatty, revisesOneIn = 100 } = shape;
  let revision = 0;
  let sentBytes = 0;
  const form = `<form action="/list"><label>Office <select name="office"><option value="">Choose${times(offices, (at) => `<option>${at + 1}`)}</select></label><button>Search</button></form>`;
  const owner = (id: number): string => `Firm ${(id * 7919) % 10_007}${id % revisesOneIn === 0 ? `/${revision}` : ''}`;

  function answer({ pathname, searchParams }: URL): string | undefined {
    const [office, page] = [Number(searchParams.get('office')), Number(searchParams.get('page') ?? 1)];
    const count = Math.min(pageSize, each - (page - 1) * pageSize);
    const items = Array.from(
      { length: office ? count : 0 },
      (_, at) => ((page - 1) * pageSize + at) * offices + office,
    ).map((id) => ({ id: `L${id}`, owner: owner(id) }));
    const more = page * pageSize < each;
    const id = Number(/^\/licence\/L(\d+)$/.exec(pathname)?.[1]);
    if (id)
      return `${FRAME}<main><dl><dt>Trade</dt><dd>Trade ${id % 37}</dd><dt>Street</dt><dd>${id % 400} Mill Road</dd></dl><a href="/certificate/${id}.txt">Certificate</a></main>`;
    const certified = Number(/^\/certificate\/(\d+)/.exec(pathname)?.[1]);
    if (certified) return `Held by ${owner(certified)}`;
    if (pathname === '/api') return JSON.stringify({ total: each, more, items });
    if (pathname !== '/list') return { '/': FRAME + form, '/app': FRAME + form + APP }[pathname];
    const rows = items.map(
      (item) => `<tr><td><a href="/licence/${item.id}">${item.id}</a></td><td>${item.owner}</td></tr>`,
    );
    return `${FRAME}${form}<p id="count">${each} licences</p><table><thead><tr><th>Licence</th><th>Owner</th></tr></thead><tbody>${rows.join('')}</tbody></table>
      ${more ? `<a rel="next" href="/list?office=${office}&amp;page=${page + 1}">Next</a>` : ''}`;
  }

  function answerChattily(url: URL): string | undefined {
    if (url.pathname === '/part/footer') return `Visitor ${arrivals.length}`;
    if (url.pathname.startsWith('/part/')) return 'Welcome';
    const page = answer(url);
    return page && page + CHATTER;
  }

  const arrivals: number[] = [];
  const server = createServer((request, response) => {
    const url = new URL(request.url!, 'http://site');
    const asset = ASSETS[url.pathname];
    const body = asset?.[1] ?? (isChatty ? answerChattily(url) : answer(url));
    if (body && !asset) arrivals.push(performance.now());
    if (body && !asset) sentBytes += body.length;
    const headers = {
      'content-type': asset?.[0] ?? TYPES[url.pathname.split('/')[1]!] ?? 'text/html',
      'cache-control': asset ? 'max-age=3600' : 'no-store',
    };
    void (latencyMs ? sleep(latencyMs) : Promise.resolve()).then(() =>
      response.writeHead(body ? 200 : 404, headers).end(body),
    );
  });
  await once(server.listen(0, host), 'listening');
  const url = `http://${host}:${(server.address() as AddressInfo).port}`;
  const table = {
    rows: 'tbody > tr',
    key: 'id',
    fields: { id: { column: 'Licence' }, owner: { column: 'Owner' } },
    total: '#count',
  };
  const json = {
    response: '/api',
    rows: '$.items[*]',
    key: 'id',
    fields: { id: '$.id', owner: '$.owner' },
    total: '$.total',
  };
  return {
    url,
    arrivals,
    records: offices * each,
    fewest: 1 + offices * (Math.ceil(each / pageSize) + each),
    sentBytes: () => sentBytes,
    revise: (to = revision + 1) => (revision = to),
    close: () => server.close().closeAllConnections(),
    template: (pace, kind = 'details') => ({
      start: `${url}/${kind === 'json' ? 'app' : ''}`,
      form: { fields: { Office: { each: 'option' } } },
      results: kind === 'json' ? json : table,
      pages: { next: kind === 'json' ? '#next' : 'a[rel=next]' },
      detail:
        kind === 'details' ? { link: 'a', fields: { trade: { label: 'Trade' }, street: { label: 'Street' } } } : [],
      pace: { rate: 'unlimited', ...pace },
    }),
  };
}

/** A template with details that is kept current: `revisit: changed`, and these further fields on the detail page. */
export function mirrored(template: object, fields: object = {}): object {
  const { results, detail } = template as { results: object; detail: { fields: object } };
  return {
    ...template,
    results: { ...results, revisit: 'changed' },
    detail: { ...detail, fields: { ...detail.fields, ...fields } },
  };
}
