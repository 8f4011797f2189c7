import { expect, test } from '../support/harness.js';

const SIGN_IN = `<form method="post" action="/login"><label>Password <input name="p" type="password"></label><button>Sign in</button></form>`;
const REFUSALS = [
  { status: 302, headers: { location: '/login' } },
  { status: 401, body: 'Unauthorized' },
  { status: 403, body: 'Forbidden' },
  SIGN_IN,
];
const IDS = ['1', '2', '3', '4', '5', '6'];
const SEALED = '5';
const CONTROLS = {
  'with an address': (id) => `<a class="paper" href="/paper/${id}">PDF</a>`,
  'that is clicked': (id) => `<button class="paper" onclick="location = '/paper/${id}'">PDF</button>`,
};

for (const [kind, control] of Object.entries(CONTROLS)) {
  test(`a sign-in that lapses on a file ${kind} is renewed, and a sealed file costs only its record`, async ({
    desk,
  }) => {
    let valid = 0;
    const lapsed = new Set();
    const site = await desk.site(({ path, method, headers }) => {
      if (path === '/robots.txt') return undefined;
      if (path === '/login' && method === 'GET') return SIGN_IN;
      if (path === '/login') return { status: 303, headers: { location: '/', 'set-cookie': `sid=${valid}` } };
      const id = path.split('/')[2];
      const refusal = REFUSALS[Number(id) - 1];
      if (refusal && !lapsed.has(id)) valid += 1;
      lapsed.add(id);
      if (headers.cookie !== `sid=${valid}`) return refusal ?? REFUSALS[0];
      if (id === SEALED) return REFUSALS[1];
      if (id) return { headers: { 'content-type': 'application/pdf' }, body: `%PDF-1.4\npaper ${id}\n%%EOF` };
      return `<a class="out" href="/out">Sign out</a><ul>${IDS.map((each) => `<li><b>${each}</b> ${control(each)}`).join('')}</ul>`;
    });
    const { records, summary } = await desk.run({
      start: `${site.url}/`,
      login: { url: '/login', fields: { Password: 'open' }, signedIn: 'a.out' },
      results: { rows: 'li', key: 'id', fields: { id: 'b', paper: { select: '.paper', download: true } } },
      pace: { rate: 'unlimited', concurrency: 1 },
    });
    expect(summary.gaps.map(({ record }) => record)).toEqual([`["${SEALED}"]`]);
    expect(records.map(({ paper }) => paper && desk.read(paper).split('\n')[1])).toEqual(
      IDS.map((id) => (id === SEALED ? null : `paper ${id}`)),
    );
    expect(site.asked('/login').filter(({ method }) => method === 'POST')).toHaveLength(1 + REFUSALS.length);
  });
}
