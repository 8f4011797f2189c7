import { expect, test } from '../support/harness.js';
import { startRegister } from '../support/register.js';

test('a select that opens with a real option is not taken for a site that stops counting', async ({ desk }) => {
  const intercept = ({ path }, usual) => (path === '/' ? usual.replace('<option value="">Choose', '') : undefined);
  const site = await startRegister(desk, { each: 50, pageSize: 25, intercept });
  for (const engine of ['auto', 'http']) {
    const { summary, stderr } = await desk.run(site.template({ detail: [] }), { args: ['--engine', engine] });
    expect(summary, stderr).toMatchObject({ status: 'complete', records: 100 });
  }
});

test('the option that a select opens with is taken for "all" only if the others add up to it', async ({ desk }) => {
  const ending = async (options, idsOf) => {
    const form = `<form action="/list"><label>Area <select name="a">${options.map((name) => `<option>${name}`).join('')}</select></label><button>Search</button></form>`;
    const list = (ids) => `<p>${ids.length} firms</p><ul>${ids.map((id) => `<li>F${id}`).join('')}</ul>`;
    const site = await desk.site(({ path, query }) => (path === '/list' ? list(idsOf[query.a]) : form));
    const template = {
      name: options[0],
      start: site.url,
      form: { fields: { Area: { each: 'option' } } },
      results: { rows: 'li', key: 'id', fields: { id: {}, area: { input: 'Area' } }, total: 'p' },
      pace: { rate: 'unlimited' },
    };
    const { summary } = await desk.run(template, { args: ['--engine', 'http'] });
    return [summary.status, ...summary.gaps.map(({ query }) => query)];
  };
  const idsOf = { Ash: [1, 2, 3, 4], Elm: [5, 6], Oak: [7], Statewide: [1, 2, 3, 4, 5, 6, 7] };
  expect(await ending(['Ash', 'Elm', 'Oak'], idsOf)).toEqual(['complete']);
  expect(await ending(['Statewide', 'Ash', 'Elm', 'Oak'], idsOf)).toEqual(['incomplete', 'Area: Statewide']);
});
