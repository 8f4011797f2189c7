import { expect, test } from '../support/harness.js';

test('look-ups that each go straight to their record are not taken for one answer', async ({ desk }) => {
  const numbers = ['A-11', 'A-27', 'A-30', 'A-48', 'A-52', 'A-66', 'A-73', 'A-89'];
  const site = await desk.site(({ path, query }) => {
    if (path === '/') return '<form action="/find"><label>Number <input name="n"></label><button>Find</button></form>';
    if (path !== '/find') return undefined;
    return query.n ? `<h1>${query.n}</h1><dl><dt>Owner<dd>Owner of ${query.n}</dl>` : 'Nothing found';
  });
  const template = {
    start: site.url,
    form: { fields: { Number: numbers } },
    results: { rows: 'li', key: 'id', fields: { id: 'a' }, empty: 'text=Nothing found' },
    detail: { link: 'a', fields: { id: 'h1', owner: { label: 'Owner' } } },
    pace: { rate: 'unlimited' },
  };
  for (const args of [[], ['--offline']]) {
    const { summary, records, stderr } = await desk.run(template, { args });
    expect(summary.status, stderr).toBe('complete');
    expect(records).toEqual(numbers.map((id) => ({ id, owner: `Owner of ${id}` })));
  }
});
