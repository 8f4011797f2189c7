import { spawnSync } from 'node:child_process';
import { loadTemplate } from '../../src/template/load.js';
import { expect, test } from '../support/harness.js';

const RESULTS = 'results:\n  rows: li\n  fields: { id: b }\n';
const BASE = `start: http://127.0.0.1/\n${RESULTS}`;
const splitBy = (split) => `${BASE}form:\n  split:\n    - ${split}\n`;

function load(desk, yaml, options) {
  desk.write('site.yaml', yaml);
  return loadTemplate(desk.path('site.yaml'), { env: {}, ...options });
}

test('form values stay as typed', async ({ desk }) => {
  const { form } = await load(
    desk,
    `${BASE}form:\n  fields: { A: 01234, B: no, C: 1.10, D: 2024-01-05, E: 1e3, F: null }`,
  );
  expect(form.fields.map(({ domain }) => domain.inputs[0])).toEqual([
    '01234',
    'no',
    '1.10',
    '2024-01-05',
    '1e3',
    'null',
  ]);
});

test('a date may be spelt in any way that means one day, and a choice in any case', async ({ desk }) => {
  for (const min of ['2024/3/15', '15.03.2024', '3/15/2024', '15 March 2024', 'Mar 15 2024', '2024年3月15日']) {
    const template = await load(desk, `${splitBy(`{ range: [A, B], min: ${min}, max: Today }`)}robots:\u00A0Ignore`);
    expect([template.form.split[0].scale, template.robots]).toMatchObject([
      { min: '2024-03-15', max: 'today' },
      'ignore',
    ]);
  }
  await expect(load(desk, splitBy('{ range: [A, B], min: 01/02/2024, max: today }'))).rejects.toThrow(
    /read only one way/,
  );
});

test('defaults are slow, polite and independent of the machine', async ({ desk }) => {
  expect(await load(desk, BASE)).toMatchObject({
    name: 'site',
    timezone: 'UTC',
    robots: 'obey',
    pace: { intervalMs: 1000, concurrency: 2, timeoutMs: 60_000, retries: 3 },
    pages: { kind: 'detect' },
    output: ['out/site.jsonl'],
  });
});

for (const [yaml, message] of [
  [`${BASE}  emtpy: text=None`, /site.yaml:5:3 {2}unknown key "emtpy". Did you mean "empty"\?$/],
  [BASE.replace('id: b', 'id: { colunm: Id }'), /site.yaml:4:19 {2}unknown key "colunm". Did you mean "column"/],
  [BASE.replace('rows:', 'row:'), /^[^\n]*site.yaml:3:3 {2}unknown key "row". Did you mean "rows"\?$/],
  [BASE.replace('li', '#hits li'), /site.yaml:3:3 .*An unquoted # starts a comment/],
  [BASE.replace('li', 'li:has-text(x)'), /site.yaml:3:3 .*is not valid CSS/],
  [BASE.replace('li', 'xpath=//li['), /site.yaml:3:3 .*is not valid XPath/],
  [BASE.replace('http://', ''), /site.yaml:1:1 .*begins with http/],
  [`${BASE}  key: ib`, /site.yaml:5:3 {2}no field is called "ib". Did you mean "id"/],
  [`${BASE}pace: { rate: fast }`, /site.yaml:5:9 {2}`rate` must be a rate such as 1\/s/],
  [`${BASE}pace: [1]`, /`pace` must be a map/],
  [`${BASE}pages: next`, /`pages` must be none, or a map/],
  [`${BASE}output: out.txt`, /cannot tell the format of "out.txt"/],
  [`${BASE}locale: \${place}`, /site.yaml:5:1 {2}no variable is called "place"/],
  [`${BASE}\tpace: {}`, /site.yaml:5:1 {2}this is not valid YAML/],
  [`${BASE}start: http://127.0.0.2/`, /site.yaml:5:1 .*unique/],
  [`${BASE}proxies: ['http://a:hunter2@127.0.0.1:1', 'ftp://a:hunter2@x:1']`, /^(?!.*hunter2).*proxy line 2 /],
  [`${BASE}form: { fields: { A: { file: absent.csv } } }`, /absent.csv {2}there is no such file/],
  [splitBy('{ range: [A, B], min: 9, max: 1 }'), /`min` is above `max`/],
  [splitBy('{ range: [A, B], min: 2020-01-01, max: today, format: yyyy-MM }'), /loses precision/],
  [splitBy('{ range: [A, B], min: 2020-02-30, max: today }'), /not "2020-02-30"/],
  [splitBy('{ range: [A, B], min: 2020-01-01, max: today, format: YYYY-MM-DD }'), /yyyy-MM-dd/],
  [splitBy('{ prefix: A, field: name }'), /no field is called "name"/],
  ['- a\n- b', /a template is a map/],
  ['start: http://127.0.0.1/', /needs `results` or `crawl`/],
]) {
  test(`refuses with ${message}`, async ({ desk }) => {
    await expect(load(desk, yaml)).rejects.toThrow(message);
  });
}

test('size, nesting and aliases have limits', async ({ desk }) => {
  const laughs = Array.from({ length: 9 }, (_, at) => `a${at + 1}: &a${at + 1} [${`*a${at}, `.repeat(9)}]`).join('\n');
  await expect(load(desk, `a0: &a0 x\n${laughs}`)).rejects.toThrow(/aliases cannot be expanded/);
  await expect(load(desk, 'a: &a [*a]')).rejects.toThrow(/nests deeper than 64|aliases/);
  await expect(load(desk, `a: ${'['.repeat(100)}${']'.repeat(100)}`)).rejects.toThrow(/nests deeper than 64/);
  await expect(load(desk, `${BASE}# ${'x'.repeat(2 ** 20)}`)).rejects.toThrow(/over the limit of 1 MB/);
});

test('variables are filled in, and secrets stay sealed', async ({ desk }) => {
  const yaml = `${BASE}vars: { since: 2020, who: "\${env.WHO}" }\nform: { fields: { Year: "\${since}", Key: "k-\${who}" } }`;
  const template = await load(desk, yaml, { vars: { since: '1999' }, env: { WHO: 'hunter2' } });
  expect(template.form.fields.map(({ domain }) => domain.inputs)).toEqual([['1999'], ['k-${env.WHO}']]);
  expect(JSON.stringify(template)).not.toContain('hunter2');
  await expect(load(desk, yaml, { vars: { sinse: '1' } })).rejects.toThrow(/Did you mean "since"/);
});

test("schema.json and the template's type are what `npm run schema` writes", () => {
  const { status, stderr } = spawnSync(process.execPath, ['scripts/write-schema.mjs', '--check'], { encoding: 'utf8' });
  expect(status, stderr).toBe(0);
});
