import { expect, test } from '../support/harness.js';
import { startRegister } from '../support/register.js';

const env = { DEEPCRAWL_BROWSER: '/no/such/browser' };
const WITHOUT_BROWSER = { args: ['--engine', 'http'], env };
const APP = '<div id="app"></div><script src="/app.js"></script>';

test('a plain form, its pages and its details are read with no browser, and cookies are kept', async ({ desk }) => {
  const site = await startRegister(desk, {
    intercept: ({ path, headers }, body) => {
      if (path === '/') return { headers: { 'set-cookie': 'seen=1' }, body };
      return path === '/list' && !headers.cookie ? { status: 400 } : undefined;
    },
  });
  const { summary, records, stderr } = await desk.run(site.template(), WITHOUT_BROWSER);
  expect(summary, stderr).toMatchObject({ status: 'complete', warnings: [] });
  expect(records).toEqual(site.records());
});

test('a list says so where it needs a browser', async ({ desk }) => {
  const site = await desk.site(
    ({ path }) => ({ '/app': APP, '/list': '<ul><li>A<li>B</ul><a href="#" onclick="more()">Next</a>' })[path],
  );
  const list = { results: { rows: 'li', fields: { name: {} } }, pace: { rate: 'unlimited', retries: 0 } };
  for (const [more, code, said] of [
    [{ start: `${site.url}/app` }, 3, 'seems to need a browser'],
    [{ start: `${site.url}/list`, pages: { next: 'text=Next' } }, 3, 'leads on only by a script'],
    [{ start: site.url, pages: { more: 'button' } }, 2, '`pages.more` needs a browser'],
  ]) {
    const run = await desk.run({ ...list, ...more }, WITHOUT_BROWSER);
    expect(run, run.stderr).toMatchObject({ code, stderr: expect.stringContaining(said) });
  }
});

test('`crawl URL` needs no template, and leaves one for `search`', async ({ desk }) => {
  const home = '<h1>Lids</h1><p>Read <a href="care">this</a>, <a href="/app">that</a> or <a href="/?edit=1">edit</a>.';
  const site = await desk.site(({ path }) => ({ '/': home, '/care': '<p>Polish it.</p>', '/app': APP })[path]);
  const options = ['--rate', 'unlimited', '--engine', 'http', '--out', 'out.jsonl'];
  const crawl = (url, ...more) => desk.cli(['crawl', url, ...options, ...more], { env });

  const { code, stderr } = await crawl(site.url, '--markdown', '--exclude', '**/*edit=*');
  expect(code, stderr).toBe(0);
  expect(stderr).toContain(`warning: ${site.url}/app seems to need a browser`);
  expect(desk.lines('out.jsonl').map(({ text }) => text)).toEqual([
    expect.stringContaining(`# Lids\n\nRead [this](${site.url}/care),`),
    '',
    'Polish it.',
  ]);
  const [, template] = /deepcrawl search (\S+)/.exec(stderr);
  expect((await desk.cli(['search', template, 'polish'])).stdout).toContain('/care');

  expect(await crawl(`${site.url}/app`)).toMatchObject({ code: 3, stderr: expect.stringContaining('need a browser') });
  const refused = await crawl(site.url, '--include', 'guide/**');
  expect(refused).toMatchObject({ code: 2, stderr: expect.stringMatching(/^--include: .* Write "\/guide\/\*\*"/) });
});
