import { expect, test } from '../support/harness.js';
import * as all from './portals.js';

const { PERMITS, ...portals } = all;

const serve = (desk, portal) =>
  desk.site(({ path, query }) =>
    /robots|favicon/.test(path) ? undefined : portal({ path, params: new URLSearchParams(query) }),
  );

async function draft(desk, { url }, ...args) {
  const ended = await desk.cli(['init', url, '--out', 'site.yaml', '--rate', 'unlimited', ...args]);
  return { ...ended, template: desk.read('site.yaml') };
}

const CASES = {
  cascade: { says: ['County: { each: option }', 'Town: { each: option }', 'rejected: text=Please choose'] },
  german: { says: ['locale: de', 'Nur aktive: false', 'format: dd.MM.yyyy, field: datum', 'cap: 25'] },
  app: {
    args: ['--query', 'roof'],
    rows: PERMITS.filter(({ work }) => work.includes('roof')),
    says: ['response: /api/permits', 'total: $.total', '/permit/{id}'],
  },
  narrow: { says: ['maxSpan: 90d', 'field: issued'] },
  silent: { says: ['Per page: "20"', 'cap: 40  # guess', 'options: Type', 'made no difference'] },
  surnames: { says: ['prefix: Owner surname, minLength: 1, field: owner'] },
  keywords: { says: ['seeds: [roof'] },
  newsy: { says: ['rows: ol > li', 'empty: text=No permits found'] },
  scriptedCascade: { says: ['County: { each: option }', 'Town: { each: option }'] },
  suggesting: { says: ['Owner: [Abbot, Baker, Carter,'] },
  plainText: { says: ['rows: lines=', 'column: Work'] },
  summed: { says: [':not(:sums)'] },
  endless: { says: ['scroll: true'] },
  scripted: { says: ['County: { each: option }', 'fee: { label: Fee }'] },
};

for (const [name, { args = [], rows = portals[name].rows ?? PERMITS, says }] of Object.entries(CASES)) {
  test(`the template for the ${name} portal runs unedited`, async ({ desk }) => {
    const site = await serve(desk, portals[name]);
    const { code, stdout, stderr, template } = await draft(desk, site, ...args);
    expect(code, stderr).toBe(0);
    expect(stdout).toMatch(/P-1\d{3}/);
    expect(template).toMatch(/^# yaml-language-server: \$schema=.*schema\.json\n/);
    for (const part of says) expect(template).toContain(part);
    expect(site.requests.length).toBeLessThan(36);

    const run = await desk.run(template);
    expect(run.code, run.stderr).toBe(0);
    const ids = run.records.map((record) => /P-1\d{3}/.exec(JSON.stringify(record))[0]);
    expect(ids.sort()).toEqual(rows.map(({ id }) => id).sort());
  });
}

test('offers `revisit` where detail pages are many', async ({ desk }) => {
  const { code, stderr, template } = await draft(desk, await serve(desk, portals.large));
  expect(code, stderr).toBe(0);
  desk.write('site.yaml', template.replace('# revisit: changed', 'revisit: changed'));
  expect(desk.read('site.yaml')).toMatch(/^ {2}revisit: changed {2}# later runs/m);
  expect((await desk.cli(['check', 'site.yaml'])).code).toBe(0);
});

test('writes the matches of a vocabulary for review', async ({ desk }) => {
  desk.write('words.yaml', 'Surname: [Baker, Dyer]\nVessel: [Argo]\n');
  const { code, stderr, template } = await draft(
    desk,
    await serve(desk, portals.surnames),
    '--vocabulary',
    'words.yaml',
  );
  expect(code).toBe(0);
  expect(template).toContain(`Owner surname: [Baker, Dyer]  # guess: from the vocabulary's "Surname"`);
  expect(stderr).toContain('no field for these labels of the vocabulary: Vessel');
});

test('submits no form but a search, and writes what it can for a sign-in', async ({ desk }) => {
  const site = await desk.site(
    () => `<form method="post" action="/sent"><label>Email <input name="email"></label><textarea name="message"></textarea><button>Send</button></form>
      <form method="post" action="/sent"><label>User <input name="u"></label><label>Password <input type="password" name="p"></label><button>Sign in</button></form>`,
  );
  const { code, stderr, template } = await draft(desk, site, '--query', 'roof');
  expect(code).toBe(5);
  expect(stderr).toContain('the page asks for a sign-in');
  expect(stderr).toContain('a form that is no search (Email');
  expect(template).toContain('Password: "${env.SITE_PASSWORD}"');
  expect(site.asked('/sent')).toEqual([]);
  expect((await desk.cli(['check', 'site.yaml'], { env: { SITE_USER: 'ann', SITE_PASSWORD: 'secret' } })).code).toBe(0);
});

test('stops where robots.txt rules out the search', async ({ desk }) => {
  const site = await desk.site(({ path }) =>
    path === '/robots.txt'
      ? { body: 'User-agent: *\nDisallow: /list' }
      : portals.surnames({ path, params: new URLSearchParams() }),
  );
  const { code, template } = await draft(desk, site);
  expect([code, template, site.asked('/list')]).toEqual([4, undefined, []]);
});

test('replaces a file only with --force, and refuses bad input before any request', async ({ desk }) => {
  const site = await desk.site(() => '<p>Closed for the winter. <a href="/find">Search the archive</a></p>');
  desk.write('site.yaml', 'mine');
  expect(await draft(desk, site)).toMatchObject({
    code: 2,
    template: 'mine',
    stderr: expect.stringContaining('--force'),
  });
  expect((await draft(desk, site, '--force', '--rate', 'fast')).stderr).toContain('--rate must be');
  expect((await draft(desk, site, '--force', '--out', '.')).stderr).toContain('is a folder');
  expect((await draft(desk, { url: 'file:///page.html' })).stderr).toContain('not an http or https address');
  expect(site.requests).toEqual([]);

  const forced = await draft(desk, site, '--force');
  expect(forced).toMatchObject({ code: 5, template: expect.stringContaining('no search form and no list') });
  expect(forced.stderr).toContain(`"Search the archive" at ${site.url}/find`);
});
