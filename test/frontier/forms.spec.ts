import { expect, test } from '../support/harness.js';

const WARDS = ['North', 'East', 'South', 'West'];
const NOTICES = Array.from({ length: 22 }, (_, at) => ({ id: 100 + at, ward: at === 21 ? 'West' : WARDS[at % 3] }));
const OTHER_FORMS = `
  <form action="/send" method="post"><label>Nachricht <textarea name="text"></textarea></label><button>Absenden</button></form>
  <form action="/watch"><label>Keywords <input name="q"></label><button>Search and subscribe</button></form>`;

/** Its notices lie behind a form that is posted and needs a ward. The one notice of West is shown at once. */
function startCouncil(desk, intercept?) {
  const search = `<form action="/notices" method="post"><label>Ward <select name="ward" required>
    <option value="">Choose${WARDS.map((ward) => `<option>${ward}`).join('')}</select></label><button>Search</button></form>`;
  return desk.site((request) => {
    const { path, query } = request;
    const answer = intercept?.(request);
    if (answer !== undefined) return answer;
    const home = '<h1>The council</h1><a href="/find">Notices</a>';
    if (path === '/' || path === '/find')
      return {
        headers: { etag: '"1"' },
        ...(request.headers['if-none-match'] ? { status: 304 } : { body: path === '/' ? home : OTHER_FORMS + search }),
      };
    if (path.startsWith('/notice/')) return `<h1>Notice</h1><p>The text of ${path}.</p>`;
    if (path !== '/notices') return undefined;
    const hits = NOTICES.filter(({ ward }) => ward === query.ward);
    if (hits.length === 1) return { status: 303, headers: { location: `/notice/${hits[0].id}` } };
    const from = Number(query.from ?? 0);
    const row = ({ id, ward }) =>
      `<li><a href="/notice/${id}">Notice ${id}</a> <span>Road works in ${ward}</span></li>`;
    const next = from + 5 < hits.length ? `<a rel="next" href="?ward=${query.ward}&from=${from + 5}">Next</a>` : '';
    return `${search}<p>${hits.length} results</p><ul>${hits
      .slice(from, from + 5)
      .map(row)
      .join('')}</ul>${next}`;
  });
}

const templateOf = (site, crawl) => ({ start: site.url, crawl, pace: { rate: 'unlimited', retries: 0 } });
const noticesIn = ({ records }) => records.filter(({ url }) => url.includes('/notice/'));

test('a crawl goes through a search form and no other, and a kill costs one query', async ({ desk }) => {
  let killed;
  const turned = new Set();
  const site = await startCouncil(desk, ({ query }) => {
    // The trials turn the pages of one ward at most.
    if (query.from) turned.add(query.ward);
    if (query.ward === 'West' && turned.size === 3 && killed?.child.kill('SIGKILL')) return false;
    return undefined;
  });
  const template = templateOf(site, { forms: true });
  killed = desk.startRun(template);
  expect((await killed.done).signal).toBe('SIGKILL');
  killed = undefined;
  const before = site.asked('/notices').length;

  const run = await desk.run(template);
  expect(run.summary, run.stderr).toMatchObject({ status: 'complete', resumed: true, warnings: [] });
  expect(noticesIn(run).map(({ url, depth }) => [url, depth])).toEqual(
    NOTICES.map(({ id }) => [`${site.url}/notice/${id}`, 2]),
  );
  expect(
    site
      .asked('/notices')
      .slice(before)
      .flatMap(({ query }) => query.ward || []),
  ).toEqual(['West']);
  expect([...site.asked('/send'), ...site.asked('/watch')]).toEqual([]);

  await desk.cli(['report', 'site.yaml']);
  expect(
    desk
      .read('out/site.html')
      .replace(/<[^>]*>/g, ' ')
      .replace(/\s+/g, ' '),
  ).toMatch(/\/find ward \d+ 22 22 Read to its end/);
});

test('a form that its budget cuts short makes the crawl limited, also on a page that has not changed', async ({
  desk,
}) => {
  const site = await startCouncil(desk);
  for (const key of ['maxQueries', 'maxPages']) {
    const run = await desk.run(templateOf(site, { forms: { [key]: 1 }, revisit: 'changed' }));
    expect(run.summary).toMatchObject({ status: 'limited', warnings: [expect.stringContaining(`forms.${key}`)] });
    expect(noticesIn(run).length).toBeLessThan(NOTICES.length);
  }
  expect(site.asked('/find').some(({ headers }) => headers['if-none-match'])).toBe(true);
});

test('a search that robots.txt rules out is a warning, and one that the site fails to answer is a gap', async ({
  desk,
}) => {
  const closed = await startCouncil(desk, ({ path }) =>
    path === '/robots.txt' ? { body: 'User-agent: *\nDisallow: /notices' } : undefined,
  );
  const { summary } = await desk.run(templateOf(closed, { forms: true }));
  expect(summary).toMatchObject({ status: 'complete', warnings: [expect.stringContaining('Disallow: /notices')] });
  expect(closed.asked('/notices')).toEqual([]);

  const broken = await startCouncil(desk, ({ query }) => (query.ward === 'South' ? { status: 500 } : undefined));
  const run = await desk.run(templateOf(broken, { forms: true }));
  expect(run.summary.gaps).toMatchObject([
    { query: `the search form on ${broken.url}/find`, reason: expect.stringContaining('answered 500') },
  ]);
});

const NOTICE = '<h1>Down for maintenance</h1>';

test('a notice or a lost session in the middle of a form loses none of its pages', async ({ desk }) => {
  const faults = { trials: 1, isLost: false };
  const site = await startCouncil(desk, ({ path, query }) => {
    if (path !== '/notices') return undefined;
    if (faults.trials-- > 0) return NOTICE;
    // The trials never turn the pages of every ward, so this is one of the planned queries.
    const hasTurned = site.asked('/notices').some((earlier) => earlier.query.ward === 'East' && earlier.query.from);
    if (query.ward === 'South' && !query.from && hasTurned && !faults.isLost) {
      faults.isLost = true;
      return { status: 302, headers: { location: '/' } };
    }
    return undefined;
  });
  const run = await desk.run({ ...templateOf(site, { forms: true }), pace: { rate: 'unlimited', retries: 1 } });
  expect(faults.isLost).toBe(true);
  expect(run.summary, run.stderr).toMatchObject({ status: 'complete', warnings: [] });
  expect(noticesIn(run)).toHaveLength(NOTICES.length);
});

test('a form that gave links in the last run and now leads nowhere is a gap', async ({ desk }) => {
  let answer;
  const site = await startCouncil(desk, ({ path }) => (path === '/notices' ? answer : undefined));
  await desk.run(templateOf(site, { forms: true }));
  answer = '<h1>Back on Monday</h1>';
  const { summary } = await desk.run(templateOf(site, { forms: true }));
  expect(summary).toMatchObject({
    status: 'incomplete',
    changes: { removed: 0 },
    gaps: [{ reason: expect.stringContaining('gave links in an earlier run') }],
  });
});
