import { expect, test } from '../support/harness.js';

const SIZE = 200;
const STEPS = 5;
const numbers = (step) => Array.from({ length: SIZE }, (_, at) => step * SIZE + at);
const sorted = (values) => values.map(String).sort();
const ALL = Array.from({ length: STEPS }, (_, step) => numbers(step)).flat();

/** A list that gains `markup(n)` for 200 numbers at each click. `after` is a script that runs then, and knows `step`. */
async function readList(desk, markup, results, after = '') {
  const part = (step) => numbers(step).map(markup).join('\n');
  const site = await desk.site(({ path, query }) => {
    if (path === '/part') return { body: part(Number(query.step)) };
    return `<main>${part(0)}</main><button>Load more</button><script>let step = 0;
      const [list, button] = document.querySelectorAll('main, button');
      button.onclick = async () => {
        list.insertAdjacentHTML('beforeend', await (await fetch('/part?step=' + ++step)).text());
        ${after};
        if (step === ${STEPS - 1}) button.remove();
      }</script>`;
  });
  const { code, records } = await desk.run({
    start: `${site.url}/`,
    results: { rows: 'p', ...results },
    pages: { more: 'button' },
    pace: { rate: 'unlimited' },
  });
  expect(code).toBe(0);
  return records;
}

test('a long list keeps the rows that equal one far above them', async ({ desk }) => {
  const records = await readList(desk, (n) => `<p>${n % 170}</p>`, { fields: { n: {} } });
  expect(sorted(records.map(({ n }) => n))).toEqual(sorted(ALL.map((n) => n % 170)));
});

test('a long list keeps its headings, and the parts of a record that follow its row', async ({ desk }) => {
  const markup = (n) => `${n % 45 === 0 ? `<h2>${n / 45}</h2>` : ''}<p>${n}</p><div>of ${n}</div>`;
  const fields = { n: {}, group: 'xpath=preceding-sibling::h2[1]', note: 'xpath=following-sibling::div[1]' };
  const records = await readList(desk, markup, { key: 'n', fields });
  expect(sorted(records.map(Object.values))).toEqual(sorted(ALL.map((n) => [n, Math.floor(n / 45), `of ${n}`])));
});

test('a row far up that is filled anew, or put in, is read', async ({ desk }) => {
  const after = `if (step === 3) list.children[10].insertAdjacentHTML('afterend', '<p>put in</p>');
    if (step === 4) list.children[20].textContent = 'anew'`;
  const records = await readList(desk, (n) => `<p>${n}</p>`, { key: 'n', fields: { n: {} } }, after);
  expect(sorted(records.map(({ n }) => n))).toEqual(sorted([...ALL, 'put in', 'anew']));
});

test('a script that counts its visible rows finds them all, though the browser had stopped drawing some', async ({
  desk,
}) => {
  const after = `if (step === 4) {
    const rows = [...list.children];
    const folded = rows.some((row) => row.hasAttribute('data-deepcrawl-folded'));
    const { height } = list.getBoundingClientRect();
    const visible = rows.filter((row) => row.offsetHeight > 0).length;
    const hasKeptHeight = Math.abs(list.getBoundingClientRect().height - height) < 3;
    list.insertAdjacentHTML('beforeend', '<p>' + [folded, visible, hasKeptHeight] + '</p>');
  }`;
  const records = await readList(desk, (n) => `<p>${n}</p>`, { key: 'n', fields: { n: {} } }, after);
  expect(sorted(records.map(({ n }) => n))).toEqual(sorted([...ALL, 'true,1000,true']));
});

test('a list that is drawn from JSON as it scrolls is folded too', async ({ desk }) => {
  const site = await desk.site(({ path, query }) => {
    if (path === '/api') return { json: { total: 1200, items: query.step < 6 ? numbers(Number(query.step)) : [] } };
    return `<main></main><footer>End</footer><script>let step = 0;
      const [list, end] = document.querySelectorAll('main, footer');
      new IntersectionObserver(async ([{ isIntersecting }]) => {
        if (!isIntersecting) return;
        const folded = list.querySelector('[data-deepcrawl-folded]') !== null;
        const { items } = await (await fetch('/api?' + new URLSearchParams({ step: step++, folded }))).json();
        list.insertAdjacentHTML('beforeend', items.map((n) => '<p>' + n).join(''));
      }).observe(end)</script>`;
  });
  const { code, records } = await desk.run({
    start: `${site.url}/`,
    results: { response: '/api', rows: '$.items[*]', total: '$.total', key: 'n', fields: { n: '$' } },
    pages: { scroll: true },
    pace: { rate: 'unlimited' },
  });
  expect([code, records.length]).toEqual([0, 1200]);
  expect(site.asked('/api').some(({ query }) => query.folded === 'true')).toBe(true);
});
