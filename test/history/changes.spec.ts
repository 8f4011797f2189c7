import { mkdirSync, rmSync } from 'node:fs';
import { DOMParser, onErrorStopParsing } from '@xmldom/xmldom';
import Sqlite from 'better-sqlite3';
import pg from 'pg';
import { ERROR, FEE, NO_CHANGES, plain, startCourt } from '../mirror/court.js';
import { expect, test } from '../support/harness.js';
import { startPostgres } from '../support/servers.js';

const ATOM = 'http://www.w3.org/2005/Atom';
const dayOf = (time) => time && Math.round((Date.parse(time) - Date.now()) / 86_400_000) + 0;

async function exported(desk, ...flags) {
  const { code, stderr } = await desk.cli(['export', 'site.yaml', '--out', 'export.jsonl', ...flags]);
  expect(code, stderr).toBe(0);
  return desk.lines('export.jsonl');
}

/** The entries of a feed, which is held to the rules of RFC 4287, sections 4.1.1 and 4.1.2. */
function entriesOf(text) {
  expect(text).not.toMatch(/(?![\t\n\r])\p{Cc}|[\uFFFE\uFFFF]/u);
  const feed = new DOMParser({ onError: onErrorStopParsing }).parseFromString(text, 'text/xml').documentElement;
  const within = (parent, name) => [...parent.childNodes].filter((node) => node.localName === name);
  const only = (parent, name) => {
    expect(within(parent, name), name).toHaveLength(1);
    return within(parent, name)[0];
  };
  const common = (node) => {
    const texts = Object.fromEntries(['id', 'title', 'updated'].map((name) => [name, only(node, name).textContent]));
    expect(texts.id).toMatch(/^urn:uuid:[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}$/);
    expect(texts.updated).toMatch(/^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d\.\d+Z$/);
    return texts;
  };
  expect([feed.namespaceURI, feed.localName]).toEqual([ATOM, 'feed']);
  common(feed);
  only(only(feed, 'author'), 'name');
  const entries = within(feed, 'entry').map((entry) => {
    const [link] = within(entry, 'link');
    if (!link) only(entry, 'content');
    return { ...common(entry), summary: only(entry, 'summary').textContent, link: link?.getAttribute('href') };
  });
  expect(new Set(entries.map(({ id }) => id)).size).toBe(entries.length);
  return entries;
}

test('--since gives each change with the values that it left, and removedAt marks what is gone', async ({ desk }) => {
  const site = await startCourt(desk, { cases: 4 });
  const [first, second] = site.cases;
  const night = (day, fields = {}) =>
    site.run(
      site.template({ keep: 'all', fields: { checked: { page: 'fetchedAt' }, ...fields } }),
      plain(desk, [], day),
    );
  const removals = (records) => records.map(({ removedAt }) => dayOf(removedAt));
  await night(0);
  first.judge = 'Okafor';
  await night(1);
  first.judge = 'Silva';
  site.cases.splice(1, 1);
  expect(removals((await night(2)).records)).toEqual([null, 2, null, null]);
  expect(removals(await exported(desk, '--all'))).toEqual([null, 2, null, null]);

  first.status = 'Stayed';
  site.intercept = ({ query }) => (query.c === 'Elm' ? ERROR : undefined);
  expect((await night(3)).code).toBe(3);
  site.intercept = undefined;
  first.status = 'Closed';
  site.cases.push(second);
  const edited = { ...FEE, judge: { label: 'Judge', regex: '^...' } };
  expect(removals((await night(4, edited)).records)).toEqual([null, null, null, null]);

  const all = await exported(desk, '--changes', '--since', '1d');
  const later = await exported(desk, '--changes', '--since', all[0].changedAt);
  expect(later).toEqual(all.slice(4));
  expect(later.map((row) => [dayOf(row.changedAt), row.change, row.id, row.judge, row.status, row.earlier])).toEqual([
    [1, 'changed', first.id, 'Okafor', 'Open', { judge: 'Abara' }],
    [2, 'changed', first.id, 'Silva', 'Open', { judge: 'Okafor' }],
    [2, 'removed', second.id, 'Moreau', 'Open', null],
    [4, 'changed', first.id, 'Sil', 'Closed', { status: 'Open' }],
    [4, 'added', second.id, 'Mor', 'Open', null],
  ]);
  const refused = await desk.cli(['export', 'site.yaml', '--since', '1d', '--out', '-']);
  expect(refused).toMatchObject({ code: 2, stderr: expect.stringContaining('--since needs --changes') });
});

test('fetchedAt is no change and no key, and lastSeen moves only for what was seen whole', async ({ desk }) => {
  const site = await startCourt(desk, { cases: 4 });
  const fields = { checked: { page: 'fetchedAt' } };
  const template = site.template({ fields, expect: { gaps: { max: 1 } } });
  const lastSeen = async () => (await exported(desk, '--all')).map((row) => dayOf(row.lastSeen));
  await site.run(template, plain(desk));
  site.intercept = ({ found }) => (found === site.cases[0] ? ERROR : undefined);
  const { summary, records } = await site.run(template, plain(desk, [], 1));
  expect(summary).toMatchObject({ status: 'accepted', changes: NO_CHANGES });
  expect(records.map(({ checked }) => dayOf(checked))).toEqual([0, 1, 1, 1]);
  expect(await lastSeen()).toEqual([0, 1, 1, 1]);
  expect((await site.run(template, plain(desk, ['--offline'], 2))).code).toBe(0);
  expect(await lastSeen()).toEqual([0, 1, 1, 1]);

  const keyed = await site.run(site.template({ fields, results: { key: ['id', 'checked'] } }));
  expect(keyed).toMatchObject({ code: 2, stderr: expect.stringContaining('the key cannot be `page: fetchedAt`') });
});

test('each good run writes its changes, and a feed of those before', async ({ desk }) => {
  const site = await startCourt(desk, { cases: 4 });
  const [first] = site.cases;
  const template = site.template({ changes: ['new.jsonl', 'new.sqlite', '${name}.atom'] });
  const written = () => ['out.jsonl', 'new.jsonl', 'site.atom'].map((name) => desk.read(name));
  const { summary } = await site.run(template, plain(desk));
  expect(summary.outputs).toEqual(['out.jsonl', 'new.jsonl', 'new.sqlite', 'site.atom']);
  const opening = entriesOf(desk.read('site.atom'));
  const before = written();

  first.judge = '&lt;b>Li&lt;/b> &amp; ]]> \u0001\uFFFF';
  site.intercept = ({ query }) => (query.c === 'Elm' ? ERROR : undefined);
  expect((await site.run(template, plain(desk))).code).toBe(3);
  site.intercept = undefined;
  await desk.cli(['run', 'site.yaml', '--engine', 'http', '--limit', '1']);
  // The feed is written last, and a folder stands where it would be made.
  mkdirSync(desk.path('.site.atom.tmp'));
  expect((await site.run(template, plain(desk))).code).toBe(1);
  expect(written()).toEqual(before);

  // The run is carried on although `changes` is edited, and still has its change to tell.
  rmSync(desk.path('.site.atom.tmp'), { recursive: true });
  const carried = await site.run({ ...template, changes: [...template.changes, 'new.csv'] }, plain(desk));
  expect([carried.summary.resumed, carried.asked('/case')]).toEqual([true, []]);
  expect(desk.lines('new.jsonl')).toMatchObject([{ change: 'changed', id: first.id, earlier: { judge: 'Abara' } }]);
  expect(desk.lines('new.jsonl')).toEqual((await exported(desk, '--changes', '--since', '1d')).slice(4));
  const db = new Sqlite(desk.path('new.sqlite'));
  expect(db.prepare('SELECT change FROM records').pluck().all()).toEqual(['changed']);
  db.close();
  const feed = desk.read('site.atom');
  const [latest, ...rest] = entriesOf(feed);
  expect(rest).toEqual(opening);
  expect(latest).toMatchObject({
    title: `Changed: ${first.id}, Open (judge)`,
    summary: 'judge: Abara → <b>Li</b> & ]]> \uFFFD\uFFFD',
    link: `${site.url}/case/${first.id}`,
  });

  await site.run(template, plain(desk, ['--changes', 'quiet.jsonl', '--changes', 'quiet.atom']));
  await desk.cli(['export', 'site.yaml', '--changes', '--out', 'export.atom']);
  expect([desk.read('quiet.jsonl'), desk.read('quiet.atom'), desk.read('export.atom')]).toEqual(['', feed, feed]);
  expect(desk.lines('new.jsonl')).toHaveLength(1);
});

test('a feed is bounded, and says when a run had more', async ({ desk }) => {
  const site = await desk.site(() => Array.from({ length: 600 }, (_, at) => `<p><b>Firm ${at}</b></p>`).join(''));
  const results = { rows: 'p', fields: { name: 'b' } };
  const template = { start: `${site.url}/?a=[1]|2&b`, results, pages: 'none', pace: { rate: 'unlimited' } };
  await desk.run(template, plain(desk, ['--changes', 'feed.atom']));
  const entries = entriesOf(desk.read('feed.atom'));
  expect(entries).toHaveLength(500);
  expect(entries.slice(0, 2)).toMatchObject([
    { title: '600 changes in one run' },
    { title: 'Added: Firm 0', link: `${site.url}/?a=%5B1%5D%7C2&b` },
  ]);
});

test('PostgreSQL takes the changes beside the records, and the time of a removal', async ({ desk }) => {
  const url = await startPostgres(desk);
  const site = await startCourt(desk, { cases: 4 });
  const template = site.template({ keep: 'all', changes: '${env.DATABASE}' });
  const night = () => desk.run(template, { args: ['--engine', 'http', '--out', url], env: { DATABASE: url } });
  await night();
  const { id } = site.cases.pop();
  expect((await night()).code).toBe(0);
  const client = new pg.Client(url);
  await client.connect();
  desk.cleanups.push(() => client.end());
  const { rows } = await client.query(
    'SELECT id, change, "changedAt" = "removedAt" AS agree FROM site_changes LEFT JOIN site USING (id)',
  );
  expect(rows).toEqual([{ id, change: 'removed', agree: true }]);
});

test('outputs that would clash are refused before any request', async ({ desk }) => {
  const site = await startCourt(desk);
  desk.write('site.yaml', JSON.stringify(site.template({ vars: { agent: 'a' }, userAgent: '${agent}' })));
  desk.write('vars.csv', 'agent\na\nb\n');
  for (const [args, message] of [
    ['--vars vars.csv --changes new.sqlite', 'two runs would write their changes to new.sqlite'],
    ['--out a.csv --changes ./a.csv', 'records and changes would both be written to ./a.csv'],
    ['--out feed.atom', 'is a feed, which holds changes'],
    ['--changes new.warc.gz', 'an output of changes ends in'],
    ['--changes new.csv --shard 1/2', 'Give it to `merge`'],
  ]) {
    const ended = await desk.cli(['run', 'site.yaml', ...args.split(' ')]);
    expect(ended).toMatchObject({ code: 2, stderr: expect.stringContaining(message) });
  }
  expect(site.requests).toEqual([]);
});
