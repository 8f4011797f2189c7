// Small sites over one register of permits. Each asks something different of `init`.
const TOWNS = { Avon: ['Bath', 'Yate'], Devon: ['Exeter', 'Totnes'], Kent: ['Deal', 'Dover'] };
const OWNERS = 'Abbot Baker Carter Mason Marsh Cooper Dyer Fowler Glover Harper Porter Turner Weaver'.split(' ');
const WORKS = 'garage porch roof fence barn kitchen chimney'.split(' ');
const TYPES = ['Building', 'Demolition', 'Signage'];

export const PERMITS = Array.from({ length: 60 }, (_, at) => {
  const county = Object.keys(TOWNS)[at % 3];
  return {
    id: `P-${1000 + at * 7}`,
    owner: OWNERS[at % 13],
    work: `New ${WORKS[at % 7]} at ${at + 2} Mill Lane`,
    county,
    town: TOWNS[county][(at >> 1) % 2],
    type: TYPES[(at >> 2) % 3],
    issued: new Date(Date.now() - (3 + ((at * 37) % 400)) * 86_400_000).toISOString().slice(0, 10),
    fee: 950.5 + at * 13,
  };
});

const select = (name, options, prompt?) =>
  `<select name="${name}" id="${name}">${prompt ? `<option value="">${prompt}</option>` : ''}${options.map((each) => `<option>${each}</option>`).join('')}</select>`;
const cells = (tag, texts) => `<tr>${texts.map((text) => `<${tag}>${text}</${tag}>`).join('')}</tr>`;
const table = (headers, rows) =>
  `<table>${cells('th', headers)}${rows.map((row) => cells('td', row)).join('')}</table>`;
const plain = (rows) =>
  table(
    ['Permit', 'Owner', 'Type', 'Issued'],
    rows.map((row) => [row.id, row.owner, row.type, row.issued]),
  );
const card = (row) =>
  `<div class="hit"><h3>${row.work}</h3><span class="ref">${row.id}</span> <span class="owner">${row.owner}</span></div>`;
const record = (row) =>
  `<h1>Permit</h1><dl><dt>Permit<dd>${row.id}<dt>Owner<dd>${row.owner}<dt>Fee<dd>$${row.fee.toLocaleString('en-US')}0</dl>`;

function paged(hits, params, draw, size = 10, next = 'Next') {
  const page = Number(params.get('page') ?? 1);
  const link = `<a href="?${new URLSearchParams({ ...Object.fromEntries(params), page: String(page + 1) })}">${next}</a>`;
  return draw(hits.slice((page - 1) * size, page * size)) + (page * size < hits.length ? `<p>${link}</p>` : '');
}

const matching = (params, rows = PERMITS) =>
  rows.filter((row) => ['county', 'town', 'type'].every((name) => !params.get(name) || params.get(name) === row[name]));

/** Needs a county and then a town, complains in alerts, and jumps to the record when there is only one. */
export function cascade({ path, params }) {
  const rows = PERMITS.filter((row) => row.town !== 'Bath' || row === PERMITS[0]);
  const form = `<form action="/find" onsubmit="return check()"><label>County ${select('county', Object.keys(TOWNS), 'Choose')}</label>
    <label>Town ${select('town', [], 'Choose')}</label><label>Owner <input name="owner"></label><button>Search</button></form><script>
    county.onchange = () => town.replaceChildren(new Option('Choose', ''), ...${JSON.stringify(TOWNS)}[county.value].map((each) => new Option(each)));
    const check = () => !!town.value || (alert(county.value ? 'Please choose a town.' : 'Please choose a county.'), false);</script>`;
  if (path === '/') return form;
  if (path.startsWith('/permit/')) return record(rows.find(({ id }) => path.endsWith(id)));
  const hits = matching(params, rows).filter(({ owner }) => owner.includes(params.get('owner') ?? ''));
  if (hits.length < 2) return hits[0] ? record(hits[0]) : `${form}<p>Your search returned no permits.</p>`;
  return (
    form +
    table(
      ['Permit', 'Owner'],
      hits.map(({ id, owner }) => [`<a href="/permit/${id}">${id}</a>`, owner]),
    )
  );
}
cascade.rows = PERMITS.filter((row) => row.town !== 'Bath' || row === PERMITS[0]);

/** In German, with a cap, dates whose format it does not tell, and a box ticked that hides some records. */
export function german({ path, params }) {
  const local = (iso) => iso.split('-').reverse().join('.');
  const iso = (name) => (params.get(name) ?? '').split('.').reverse().join('-');
  const form = `<html lang="de"><form action="/suche"><label>Datum von <input name="von"></label><label>Datum bis <input name="bis"></label>
    <label><input type="checkbox" name="aktiv" checked> Nur aktive</label>
    <label>Sortierung ${select('sort', ['Neueste', 'Älteste'])}</label><button>Suchen</button></form>`;
  if (path === '/') return form;
  if (![iso('von'), iso('bis')].every((day) => /^(\d{4}-\d\d-\d\d)?$/.test(day)))
    return `${form}<p>Ungültiges Datum.</p>`;
  const hits = PERMITS.filter(
    ({ issued, type }) =>
      issued >= iso('von') && issued <= (iso('bis') || '9') && !(params.has('aktiv') && type === 'Signage'),
  );
  if (hits.length === 0) return `${form}<p>Keine Treffer.</p>`;
  const draw = (rows) =>
    table(
      ['Aktenzeichen', 'Datum', 'Betrag'],
      rows.map((row) => [row.id, local(row.issued), `${row.fee.toLocaleString('de')}0 €`]),
    );
  const notice = hits.length > 25 ? ' Es werden nur die ersten 25 angezeigt.' : '';
  return `${form}<p>${hits.length} Treffer.${notice}</p>${paged(hits.slice(0, 25), params, draw, 15, 'Weiter')}`;
}

/** Draws JSON, with a button for more, and has a page for each record. */
export function app({ path, params }) {
  if (path.startsWith('/permit/')) return record(PERMITS.find(({ id }) => path.endsWith(id)));
  if (path === '/api/permits') {
    const hits = PERMITS.filter(({ work }) => work.includes(params.get('q'))).map(({ id, work, issued }) => ({
      id,
      work,
      issued,
    }));
    const from = Number(params.get('from'));
    return { json: { total: hits.length, items: hits.slice(from, from + 5) } };
  }
  return `<input id="q" placeholder="Search permits"><button onclick="list.innerHTML = ''; load()">Search</button>
    <div id="list"></div><p id="none" hidden>Nothing found</p><button id="more" hidden onclick="load()">Show more</button><script>
    async function load() {
      const { total, items } = await (await fetch('/api/permits?q=' + q.value + '&from=' + list.children.length)).json();
      for (const { id, work } of items) list.insertAdjacentHTML('beforeend', '<div class="_a8x2k"><a href="/permit/' + id + '">' + work + '</a> <i>' + id + '</i></div>');
      [more.hidden, none.hidden] = [list.children.length >= total, total > 0];
    }</script>`;
}

/** Needs dates, at most 90 days apart, and answers in a frame. */
export function narrow({ path, params }) {
  const since = new Date(Date.now() - 410 * 86_400_000).toISOString().slice(0, 10);
  if (path === '/')
    return `<form action="/list" target="out"><label>Issued from <input type="date" name="from" min="${since}"></label>
      <label>Issued to <input type="date" name="to"></label><button>Search</button></form><iframe name="out"></iframe>`;
  const [from, to] = [params.get('from'), params.get('to')];
  if (!from || !to) return '<p>Please enter both dates.</p>';
  if (Date.parse(to) - Date.parse(from) >= 90 * 86_400_000) return '<p>The range cannot exceed 90 days.</p>';
  const hits = PERMITS.filter(({ issued }) => issued >= from && issued <= to);
  return hits.length > 0 ? plain(hits) : '<p>No records.</p>';
}

/** Stops at 40 rows without a word, and states no total. */
export function silent({ path, params }) {
  const form = `<form action="/list"><label>Type ${select('type', TYPES, 'All')}</label><label>Theme ${select('theme', ['Light', 'Dark'], 'Any')}</label>
    <label>Per page ${select('size', ['10', '20'])}</label><button>Search</button></form>`;
  return path === '/' ? form : form + paged(matching(params).slice(0, 40), params, plain, Number(params.get('size')));
}

/** Needs the start of a surname. */
export function surnames({ path, params }) {
  const form = '<form action="/list"><label>Owner surname <input name="name"></label><button>Search</button></form>';
  const name = params.get('name')?.toLowerCase();
  if (!name) return path === '/' ? form : `${form}<p>Enter a surname.</p>`;
  const hits = PERMITS.filter(({ owner }) => owner.toLowerCase().startsWith(name));
  return `${form}<p>${hits.length} permits found</p>${hits.length > 0 ? plain(hits) : ''}`;
}

/** Matches whole words only. */
export function keywords({ path, params }) {
  const form = '<form action="/list"><input name="q" placeholder="Keywords, e.g. roof"><button>Search</button></form>';
  if (path === '/') return form;
  const hits = PERMITS.filter(({ work }) => work.toLowerCase().split(' ').includes(params.get('q')));
  return (
    form +
    (hits.length > 0
      ? `<p>${hits.length} results</p>${paged(hits, params, (rows) => `<div>${rows.map(card).join('')}</div>`, 20)}`
      : '<p>No results.</p>')
  );
}

/** A list with no form but the site's own search box, which grows as it is scrolled. */
export function endless({ path, params }) {
  const from = Number(params.get('from'));
  const part = PERMITS.slice(from, from + 20)
    .map(card)
    .join('');
  if (path === '/part') return { body: part };
  return `<header><form action="/site-search"><input name="q"><button>Search</button></form></header><style>.hit { height: 90px }</style>
    <div id="list">${part}</div><script>let busy; addEventListener('scroll', async () => {
      if (busy || scrollY + innerHeight < document.body.scrollHeight - 100) return;
      busy = true;
      const part = await (await fetch('/part?from=' + list.children.length)).text();
      list.insertAdjacentHTML('beforeend', part);
      busy = !part;
    });</script>`;
}

/** Opens with its records, has a list with no "all", and opens details by script. */
export function scripted({ path, params }) {
  if (path === '/show') return record(PERMITS.find(({ id }) => id === params.get('id')));
  const county = params.get('county') ?? 'Avon';
  const rows = scripted.rows.filter((row) => row.county === county);
  const view = (id) => `<a href="javascript:void(0)" onclick="location = '/show?id=${id}'">View</a>`;
  return `<form><label>County ${select('county', Object.keys(TOWNS)).replace(`>${county}`, ` selected>${county}`)}</label><button>Search</button></form>
    ${table(
      ['Permit', 'Work', ''],
      rows.map(({ id, work }) => [id, work, view(id)]),
    )}`;
}
scripted.rows = PERMITS.slice(0, 9);

/** Every answer, and not the start page, has a list of news that says more than the results do. */
export function newsy({ path, params }) {
  const form = `<form action="/list"><label>Type ${select('type', TYPES, 'All')}</label><label>Owner <input name="owner"></label><button>Search</button></form>`;
  if (path === '/') return form;
  const news = OWNERS.map(
    (name, at) => `<div class="story"><h4>Councillor ${name} opens the new hall</h4><p>Ward ${at} met in it.</p></div>`,
  );
  const hits = matching(params).filter(({ owner }) => owner.includes(params.get('owner')));
  const draw = (rows) => `<ol>${rows.map(({ id, owner }) => `<li><b>${id}</b> <i>${owner}</i></li>`).join('')}</ol>`;
  const answer = hits.length > 0 ? paged(hits, params, draw) : '<p>No permits found.</p>';
  return `${form}<div>${news.join('')}</div>${answer}`;
}

/** Runs in the page: a box that is set only by a click on one of the items that `offer` gives for its text. */
function listBox(name, event, offer) {
  const box = document.getElementById(name);
  const list = document.getElementById(`${name}-list`);
  const pick = (text) => {
    box.value = text;
    box.form.elements[name.toLowerCase()].value = text;
    list.replaceChildren();
  };
  const item = (text) =>
    Object.assign(document.createElement('li'), { role: 'option', textContent: text, onclick: () => pick(text) });
  box.addEventListener(event, () => list.replaceChildren(...offer(box.value).map(item)));
  box.addEventListener('keydown', ({ key }) => key === 'Escape' && list.replaceChildren());
}

const listBoxField = (name, attributes, event, offer) =>
  `<p><label for="${name}">${name}</label><input id="${name}" role="combobox" aria-controls="${name}-list" ${attributes}>
  <input type="hidden" name="${name.toLowerCase()}"></p><ul id="${name}-list" role="listbox"></ul>
  <script>(${String(listBox)})('${name}', '${event}', ${offer})</script>`;

/** Needs a county and then a town, and neither is a select. */
export function scriptedCascade({ path, params }) {
  const form = `<form action="/find">${listBoxField('County', 'readonly', 'click', '() => Object.keys(towns)')}
    ${listBoxField('Town', 'readonly', 'click', '() => towns[County.value] ?? []')}<button>Search</button></form>
    <script>const towns = ${JSON.stringify(TOWNS)}</script>`;
  if (path === '/') return form;
  const missing = ['county', 'town'].find((name) => !params.get(name));
  return form + (missing ? `<p>Please choose a ${missing}.</p>` : plain(matching(params)));
}

/** Needs an owner, who counts only if picked from the suggestions. */
export function suggesting({ path, params }) {
  const offer = `(text) => ${JSON.stringify(OWNERS)}.filter((each) => text && each.toLowerCase().startsWith(text.toLowerCase()))`;
  const form = `<form action="/find">${listBoxField('Owner', '', 'input', offer)}<button>Search</button></form>`;
  if (path === '/') return form;
  const hits = PERMITS.filter(({ owner }) => owner === params.get('owner'));
  return form + (hits.length > 0 ? plain(hits) : '<p>Please choose an owner from the list.</p>');
}

/** Lists its records as lines of text in columns. */
export function plainText({ path, params }) {
  const form = '<form action="/find"><label>Owner <input name="owner"></label><button>Search</button></form>';
  if (path === '/') return form;
  const line = (id, owner, work) => `${id.padEnd(8)}${owner.padEnd(8)}${work}\n`;
  const draw = (rows) =>
    `<pre>${line('Permit', 'Owner', 'Work')}${rows.map(({ id, owner, work }) => line(id, owner, work)).join('')}</pre>`;
  const hits = PERMITS.filter(({ owner }) => owner.includes(params.get('owner')));
  return form + (hits.length > 0 ? paged(hits, params, draw, 25) : '<p>No permits found.</p>');
}

/** States a large total, and has a page for each record. */
export function large({ path, params }) {
  if (path.startsWith('/permit/')) return record(PERMITS.find(({ id }) => path.endsWith(id)));
  const link = ({ id, owner }) => [`<a href="/permit/${id}">${id}</a>`, owner];
  return `<p>4,200 results</p>${paged(PERMITS, params, (rows) => table(['Permit', 'Owner'], rows.map(link)))}`;
}

/** Its last page, which `init` does not reach, ends in a row of sums. */
export function summed({ params }) {
  const draw = (rows) => {
    const sums = rows.includes(PERMITS.at(-1)) ? [['Total', '', '80,040']] : [];
    return table(['Permit', 'Owner', 'Fee'], [...rows.map(({ id, owner, fee }) => [id, owner, fee]), ...sums]);
  };
  return `<p>${PERMITS.length} results</p>${paged(PERMITS, params, draw)}`;
}
