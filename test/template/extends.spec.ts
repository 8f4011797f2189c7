import { templateDigest } from '../../src/run/prepare.js';
import { loadTemplate } from '../../src/template/load.js';
import { expect, test } from '../support/harness.js';

const VENDOR = `name: vendor
start: http://vendor.test/
vars: { party: a, year: 2020 }
form:
  fields:
    Party: \${party}
    Court: { file: courts.txt }
results:
  rows: tr
  key: [id, judge]
  fields:
    id: { column: Case }
    filed: { column: Filed, type: date }
    fee: .fee
pages: { next: a.next }
detail:
  link: a
  fields:
    judge: { label: Judge }
`;

function vendorAnd(desk, own, vendor = VENDOR) {
  desk.write('vendor/base.yaml', vendor);
  desk.write('vendor/courts.txt', 'Probate\n');
  desk.write('sites/elm.yaml', `extends: ../vendor/base.yaml\n${own}`);
  return loadTemplate(desk.path('sites/elm.yaml'));
}

const asJson = (data) => JSON.parse(JSON.stringify(data));

test('maps merge, anything else replaces, and files are found beside the template that names them', async ({
  desk,
}) => {
  const template = await vendorAnd(
    desk,
    `start: http://elm.test/
vars: { party: b }
results: { key: id, fields: { filed: { select: time }, fee: ~, room: .room } }
pages: { more: button }
detail: { url: "/case/{id}" }`,
  );
  expect(template).toMatchObject({ name: 'elm', start: ['http://elm.test/'], vars: { party: 'b', year: '2020' } });
  expect(Object.keys(template.results.fields)).toEqual(['id', 'filed', 'room']);
  expect(template.results).toMatchObject({
    key: ['id'],
    fields: { filed: { source: { kind: 'select' }, type: 'date' } },
  });
  expect([template.pages.kind, template.details[0].url]).toEqual(['more', '/case/{id}']);
  expect(Object.values(asJson(template.tables))).toEqual([[{ '': 'Probate' }]]);

  desk.write('elm-civil.yaml', 'extends: sites/elm.yaml\nlocale: de-DE\n');
  const third = await loadTemplate(desk.path('elm-civil.yaml'));
  expect(third).toMatchObject({ name: 'elm-civil', locale: 'de-DE', start: ['http://elm.test/'] });
  expect(asJson(third.tables)).toEqual({ 'vendor/courts.txt': [{ '': 'Probate' }] });
});

test('an error names the file and the line in which the fault stands', async ({ desk }) => {
  const own = 'detail:\n  fields:\n    room: { label: Room }\n';
  await expect(vendorAnd(desk, own.replace('label', 'lable'))).rejects.toThrow(/sites.elm\.yaml:4:13 /);
  await expect(vendorAnd(desk, own, VENDOR.replace('label', 'lable'))).rejects.toThrow(/vendor.base\.yaml:19:14 /);
  await expect(vendorAnd(desk, own, VENDOR.replace('{ label: Judge }', '"a["'))).rejects.toThrow(/base\.yaml:19:5 /);
  await expect(vendorAnd(desk, 'results: { key: [id, jugde] }')).rejects.toThrow(/elm\.yaml:2:12 .*jugde/);
  await expect(vendorAnd(desk, '', 'extends: gone.yaml')).rejects.toThrow(/base\.yaml:1:1 {2}there is no file/);
  await expect(vendorAnd(desk, '', 'extends: ../sites/elm.yaml')).rejects.toThrow(
    /base\.yaml:1:1 .* loop: \S+elm\.yaml extends \S+base\.yaml extends \S+elm\.yaml$/,
  );
});

test('a run can carry on when its template is split in two, or its name is given by a variable', async () => {
  const flat = { start: 'http://elm.test/', vars: { county: 'elm' }, results: { rows: 'li', fields: { id: 'a' } } };
  const named = await loadTemplate({ ...flat, name: '${county}' });
  expect(templateDigest({ ...named, extends: 'base.yaml' })).toBe(
    templateDigest(await loadTemplate({ ...flat, name: 'elm' })),
  );
});
