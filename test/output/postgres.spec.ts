import pg from 'pg';
import { connect } from '../../src/output/postgres/connect.js';
import { checkDatabases, writeTargets } from '../../src/output/targets.js';
import { expect, test } from '../support/harness.js';
import { startRegister } from '../support/register.js';
import { freePort, secureSite, startPostgres } from '../support/servers.js';

const COLUMNS = { id: 'text', note: 'text', fee: 'number', day: 'date', tags: 'list' };
const row = (id, more) => ({ id, note: "'); --", fee: 5.5, day: '2024-01-31', tags: ['a'], ...more });
const table = (rows, more) => ({
  name: 'permits',
  columns: COLUMNS,
  key: ['id'],
  rows: () => rows,
  isComplete: true,
  ...more,
});

const writer = (id, more) => ({ id, register: id, site: 'one', ...more });

async function database(desk) {
  const url = await startPostgres(desk);
  const client = new pg.Client(url);
  await client.connect();
  desk.cleanups.push(() => client.end());
  const read = async (text) => (await client.query({ text, rowMode: 'array' })).rows?.flat();
  return {
    url,
    read,
    write: (...given) => writeTargets(table(...given), [url]),
    check: (more) => checkDatabases(table([], more), [url]),
    ids: () => read('SELECT id FROM permits ORDER BY id'),
    shape: (what) =>
      read(`SELECT ${what} FROM information_schema.columns WHERE table_name = 'permits' ORDER BY ordinal_position`),
  };
}

test('a complete run leaves exactly its rows and fields, beside those of other writers', async ({ desk }) => {
  const { write, ids, shape, read } = await database(desk);
  await write([row('1'), row('2'), row('3')]);
  expect(await shape('data_type')).toEqual(['text', 'text', 'numeric', 'date', 'jsonb']);
  await write([row('3'), row('9')], { writer: writer('another'), columns: { id: 'text', note: 'text' } });
  await write([row('4')], { isComplete: false });
  await write([row('5')], { keepsAll: true });
  expect(await ids()).toEqual(['1', '2', '3', '4', '5', '9']);

  await read("ALTER TABLE permits ADD checked boolean; INSERT INTO permits (id) VALUES ('by hand')");
  const warnings = [];
  await write([row('1')], { columns: { id: 'text', fee: 'number' }, warn: (message) => warnings.push(message) });
  expect(await ids()).toEqual(['1', '3', '9', 'by hand']);
  expect(await shape('column_name')).toEqual(['id', 'note', 'fee', 'checked']);
  expect(warnings).toEqual([expect.stringContaining('1 row that no run')]);

  const many = Array.from({ length: 1500 }, (_, at) => row(`n${at}`, { fee: at < 1400 ? 1 : 'bad' }));
  await expect(write(many)).rejects.toThrow(/nothing there was changed/);
  expect(await ids()).toEqual(['1', '3', '9', 'by hand']);
});

test("a table with no notes of its writers is cleared by the state's history, and its types follow the template", async ({
  desk,
}) => {
  const { write, check, ids, shape, read } = await database(desk);
  await read(
    "CREATE TABLE permits (id text UNIQUE, old text, fee text, day date); INSERT INTO permits VALUES ('1', 'x', '7'), ('2', 'x', '8')",
  );
  const columns = { id: 'number', fee: 'number', day: 'date' };
  await check({ columns });
  expect(await shape('data_type')).toEqual(['text', 'text', 'text', 'date']);
  await write([row(1, { day: '2024-01-31T10:00:00Z' })], { columns, earlier: () => [{ id: '2', old: 'x' }] });
  expect([await ids(), await shape('data_type')]).toEqual([['1'], ['numeric', 'numeric', 'timestamp with time zone']]);

  await write([row(1, { fee: 'waived' })], { columns: { ...columns, fee: 'text' } });
  await expect(check({ columns })).rejects.toThrow(/column "fee" is text, and cannot be made numeric/);
  await expect(check({ columns: { id: 'number', day: 'date' }, key: ['id', 'day'] })).rejects.toThrow(
    /its key is \(id\)/,
  );
  await expect(check({ columns: { id: 'number' }, key: [] })).rejects.toThrow(/the template's is none/);
});

test("a sub-table's rows are replaced with their record, and go with it", async ({ desk }) => {
  const { write, check, read, shape } = await database(desk);
  const more = { columns: { id: 'text', steps: 'list' }, subTables: { steps: { step: 'text' } } };
  const permit = (id, ...steps) => ({ id, steps: steps.map((step) => ({ step })) });
  const steps = () => read("SELECT concat_ws(' ', id, position, step) FROM permits_steps ORDER BY id, position");
  await write([permit('1', 'filed', 'heard', 'granted'), permit('2', 'filed')], more);
  await write([permit('9', 'filed')], { ...more, writer: writer('another') });
  await check(more);
  await write([permit('1', 'filed', 'refused')], { ...more, isComplete: false });
  expect(await steps()).toEqual(['1 1 filed', '1 2 refused', '2 1 filed', '9 1 filed']);
  await write([permit('1')], more);
  expect([await steps(), await shape('column_name')]).toEqual([['9 1 filed'], ['id']]);
});

test("one county's record never replaces another's", async ({ desk }) => {
  const { write, read } = await database(desk);
  const warnings = [];
  const as = (id, more) => ({ writer: writer(id, more), warn: (message) => warnings.push(message) });
  await write([row('1')], as('ash'));
  await write([row('1'), row('2')], as('elm', { site: 'elm' }));
  await expect(write([row('2', { fee: 7 })], as('ash'))).rejects.toThrow('other values under the key {"id": "2"}');
  await write([row('2', { fee: 8 })], as('elm in May', { register: 'elm', site: 'elm' }));
  expect([await read('SELECT fee FROM permits ORDER BY id'), warnings]).toEqual([['5.5', '8'], []]);
  await write([row('2', { fee: 9 })], as('elm by party', { site: 'elm' }));
  expect(warnings).toEqual([expect.stringContaining('1 row of other runs')]);
});

test('a database that is away, or a name that is too long, stops the run before any request', async ({ desk }) => {
  const site = await startRegister(desk);
  const args = ['--out', `postgres://ann:hunter2@127.0.0.1:${await freePort()}/db`];
  const away = await desk.run(site.template(), { args });
  expect([away.code, away.stderr]).toEqual([1, expect.stringMatching(/^(?![^]*hunter2)[^]*ECONNREFUSED/)]);
  const template = site.template();
  template.results.fields['名'.repeat(22)] = 'i';
  expect(await desk.run(template, { args })).toMatchObject({ code: 2, stderr: expect.stringContaining('has 66') });
  expect(site.requests).toEqual([]);
});

test('sslmode means what it does to psql', async ({ desk }) => {
  const url = await startPostgres(desk, secureSite(desk, 'another.test').keys);
  async function outcome(query) {
    const client = await connect(`${url}?${query}`).catch(() => undefined);
    const result = await client?.query('SELECT ssl FROM pg_stat_ssl WHERE pid = pg_backend_pid()');
    await client?.end();
    return result ? result.rows[0].ssl : 'refused';
  }
  const ca = `sslrootcert=${desk.path('ca.pem')}`;
  const expected = {
    '': true,
    'sslmode=disable': false,
    'sslmode=allow': false,
    'sslmode=require&table=x': true,
    'sslmode=verify-ca': 'refused',
    [`${ca}&sslmode=verify-ca`]: true,
    [`${ca}&sslmode=verify-full`]: 'refused',
    'sslmode=requier': 'refused',
  };
  for (const [query, wanted] of Object.entries(expected)) expect(await outcome(query), query).toBe(wanted);
});
