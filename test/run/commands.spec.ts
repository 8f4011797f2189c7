import { statSync } from 'node:fs';
import { expect, ON_A_DISPLAY, test } from '../support/harness.js';
import { startRegister } from '../support/register.js';

test('a bad command line gets exit 2, a plain message and no summary', async ({ desk }) => {
  desk.write('site.yaml', 'start: http://127.0.0.1:9/\ncrawl: {}');
  for (const [words, message] of [
    ['rnu site.yaml', 'Did you mean run'],
    ['run absent.yaml', 'there is no such file'],
    ['run site.yaml --limit many', '--limit must be a whole number'],
    ['run site.yaml --shard 4/3', '--shard takes I/N'],
    ['run site.yaml --out a.txt', 'cannot tell the format'],
    ['run site.yaml --frsh', 'Unknown argument'],
  ]) {
    const { code, stderr } = await desk.cli([...words.split(' '), '--summary', 'summary.json']);
    expect([code, stderr, /\n\s+at /.test(stderr)]).toEqual([2, expect.stringContaining(message), false]);
  }
  expect(desk.read('summary.json')).toBeUndefined();
});

test('every command has help with an example, and is completed by the shell', async ({ desk }) => {
  const { stdout } = await desk.cli(['--help']);
  const names = [...stdout.matchAll(/^ {2}deepcrawl (?!completion)(\w+)/gm)].map(([, name]) => name);
  expect(names).toEqual(
    expect.arrayContaining([
      'run',
      'check',
      'init',
      'inspect',
      'login',
      'export',
      'report',
      'search',
      'worker',
      'merge',
      'demo',
    ]),
  );
  for (const name of names) expect((await desk.cli([name, '--help'])).stdout).toContain('Examples:');
  expect((await desk.cli(['--get-yargs-completions', 'deepcrawl', 'run', '--he'])).stdout).toContain('--headed');
});

test('with no browser, a run names the command that installs one', async ({ desk }) => {
  const env = { PATH: desk.dir, PLAYWRIGHT_BROWSERS_PATH: desk.dir, DEEPCRAWL_BROWSER: undefined };
  const { summary } = await desk.run((await startRegister(desk)).template(), { env });
  expect(summary).toMatchObject({ status: 'failed', reason: expect.stringContaining('deepcrawl setup') });
});

test('a field that the form lacks stops the run at its line, with what is there and a screenshot', async ({ desk }) => {
  const site = await startRegister(desk);
  const { code, stderr } = await desk.run(site.template({ form: { fields: { Distrct: 'D1' } } }));
  expect([code, site.asked('/list')]).toEqual([5, []]);
  expect(stderr).toMatch(
    /site.yaml:5:7 {2}no field is called "Distrct"\s+The page has: District \(select, 3 options\)\s+Did you mean "District"/,
  );
  const [, folder] = /Screenshot, page and steps: (\S+)/.exec(stderr);
  expect([
    desk.read(`${folder}/screenshot.png`),
    desk.read(`${folder}/page.html`),
    desk.read(`${folder}/steps.txt`),
  ]).toEqual(['PNG', '<select', 'opening http'].map((text) => expect.stringContaining(text)));
});

test('check --live shows records and matches, and suggests a locator that would fit', async ({ desk }) => {
  const site = await startRegister(desk, { pageSize: 4 });
  desk.write('site.yaml', JSON.stringify(site.template()));
  const fits = await desk.cli(['check', 'site.yaml', '--live']);
  expect([fits.code, site.asked('/list').length]).toEqual([0, 1]);
  expect(fits.stdout).toMatch(/results.rows +li +4: [^]*F1002 +Firm 2 +Foundry/);

  desk.write('site.yaml', JSON.stringify(site.template({ pace: { retries: 0 } })).replace('"li"', '".hit"'));
  const stale = await desk.cli(['check', 'site.yaml', '--live']);
  expect([stale.code, stale.stderr]).toEqual([3, expect.stringMatching(/li.* would match 4 records/)]);
});

test('headed, it waits until a person has dealt with a challenge', async ({ desk }) => {
  // The page stands in for the person, and answers once the run has said that it is waiting.
  const challenge = `<form id="challenge-form">Verify you are human</form><script>
    setInterval(async () => (await fetch('/person')).ok && (document.cookie = 'seen=1') && location.reload(), 1200)</script>`;
  const site = await startRegister(desk, {
    districts: 1,
    each: 2,
    intercept({ path, headers }) {
      if (path === '/person') return started.output.stderr.includes('Deal with it in the window') ? 'Done' : undefined;
      return path === '/list' && !headers.cookie ? challenge : undefined;
    },
  });
  const started = desk.startRun(site.template(), { ...ON_A_DISPLAY, args: ['--headed', '--slow-mo', '5'] });
  expect((await started.done).records).toEqual(site.records());
});

test("headed, it outlines a detail page's values, also in a frame", async ({ desk }) => {
  const tell = `<script>Element.prototype.animate = function () {
    const request = new XMLHttpRequest();
    request.open('GET', '/outlined?text=' + this.textContent.trim(), false);
    request.send();
  }</script>`;
  const site = await startRegister(desk, {
    districts: 1,
    each: 1,
    intercept({ path }, usual) {
      if (path === '/staff') return `${tell}<b id="staff">Twelve</b>`;
      return path.startsWith('/firm/') ? `${tell}${usual}<iframe src="/staff"></iframe>` : undefined;
    },
  });
  const detail = { link: 'a', fields: { trade: { label: 'Trade' }, staff: '#staff' } };
  expect((await desk.run(site.template({ detail }), { ...ON_A_DISPLAY, args: ['--headed'] })).code).toBe(0);
  expect(site.asked('/outlined').map(({ query }) => query.text)).toEqual(['Bakery', 'Twelve']);
});

test("a person's sign-in is saved for its owner alone, and later runs use it", async ({ desk }) => {
  const site = await startRegister(desk, {
    districts: 1,
    each: 2,
    intercept({ path, headers }, usual) {
      if (path === '/in')
        return `<script>setTimeout(() => { document.cookie = 'pass=1'; location = '/' }, 1200)</script>`;
      return usual && (headers.cookie ? `<a id="out"></a>${usual}` : '<input type="password">');
    },
  });
  const template = site.template({ login: { url: '/in', signedIn: '#out' } });
  expect(await desk.run(template)).toMatchObject({
    code: 4,
    stderr: expect.stringContaining('deepcrawl login site.yaml'),
  });
  expect((await desk.cli(['login', 'site.yaml'], ON_A_DISPLAY)).code).toBe(0);
  expect(statSync(desk.path('.deepcrawl/site/sign-in.json')).mode & 0o777).toBe(0o600);
  expect((await desk.run(template)).records).toEqual(site.records());
});
