/** A plain register of firms by district: a form, pages of results and a page for each firm. */
export async function startRegister(desk, { districts = 2, each = 4, pageSize = 2, intercept, ...listen } = {}) {
  const names = Array.from({ length: districts }, (_, at) => `D${at + 1}`);
  const form = `<form action="/list"><label>District <select name="d"><option value="">Choose${names.map((name) => `<option>${name}`).join('')}</select></label><button>Search</button></form>`;

  function usual({ path, query }) {
    if (path === '/') return form;
    const firm = site.firms.find(({ id }) => path === `/firm/${id}`);
    if (firm) return `<h1>${firm.name}</h1><dl><dt>Trade<dd>${firm.trade}</dl>`;
    if (path !== '/list') return undefined;
    const hits = site.firms.filter(({ district }) => district === query.d);
    const [from, to] = [Number(query.from ?? 0), Number(query.from ?? 0) + pageSize];
    const items = hits.slice(from, to).map(({ id, name }) => `<li><a href="/firm/${id}">${id}</a> <i>${name}</i>`);
    return `<p class="count">${hits.length} firms</p><ul>${items.join('')}</ul>${to < hits.length ? `<a rel="next" href="/list?d=${query.d}&from=${to}">Next</a>` : ''}`;
  }

  const site = await desk.site(
    async (request) => (await intercept?.(request, usual(request))) ?? usual(request),
    listen,
  );
  site.firms = Array.from({ length: districts * each }, (_, at) => ({
    id: `F${1000 + at}`,
    name: `Firm ${at}`,
    district: names[at % districts],
    trade: ['Bakery', 'Joinery', 'Foundry'][at % 3],
  }));
  site.form = form;
  site.records = () => site.firms.map(({ id, name, trade }) => ({ id, name, trade }));
  site.template = ({ pace, ...more } = {}) => ({
    start: `${site.url}/`,
    form: { fields: { District: { each: 'option' } } },
    results: { rows: 'li', key: 'id', fields: { id: 'a', name: 'i' }, total: '.count' },
    pages: { next: 'a[rel=next]' },
    detail: { link: 'a', fields: { trade: { label: 'Trade' } } },
    pace: { rate: 'unlimited', ...pace },
    ...more,
  });
  return site;
}
