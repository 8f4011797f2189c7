import { expect, test } from '@playwright/test';
import fc from 'fast-check';
import { loadTemplate } from '../../src/template/load.js';
import { Secrets } from '../../src/template/secrets.js';

const sealed = () =>
  loadTemplate({
    start: 'http://127.0.0.1/',
    form: { fields: { Key: '${env.KEY}' } },
    results: { rows: 'li', fields: { id: 'b' } },
  });

test('a secret is found however it is escaped', async () => {
  const template = await sealed();
  const spellings = [
    (text) => text,
    encodeURIComponent,
    (text) => new URLSearchParams({ text }).toString(),
    (text) => JSON.stringify(JSON.stringify(text)),
    (text) => text.replace(/[&<>"']/g, (mark) => `&#${mark.charCodeAt(0)};`),
  ];
  const marks = fc.string({ unit: fc.constantFrom(...'&"\'\\/<>%+ é王😀?.*'.match(/./gu)), maxLength: 6 });
  fc.assert(
    fc.property(marks, marks, (a, b) => {
      const KEY = `ab${a}Heron4417${b}z`;
      const secrets = new Secrets(template, { KEY });
      for (const spell of spellings) expect(secrets.redact(`<${spell(KEY)}>`)).not.toContain('Heron4417');
    }),
    { seed: 1 },
  );
});

test('a secret is found in capitals, and in base64 wherever it stands', async () => {
  const KEY = 'Straße~Heron4417?>';
  const secrets = new Secrets(await sealed(), { KEY });
  expect(secrets.redact([KEY.toUpperCase(), KEY.toLowerCase()])).toEqual(['[secret]', '[secret]']);
  const bodies = [(text) => text, (text) => String(new URLSearchParams({ text })), JSON.stringify];
  fc.assert(
    fc.property(
      fc.string(),
      fc.string(),
      fc.constantFrom(...bodies),
      fc.constantFrom('base64', 'base64url'),
      (a, b, body, form) => {
        const packed = encodeURIComponent(Buffer.from(body(a + KEY + b)).toString(form));
        expect(secrets.redact(packed)).toContain('[secret]');
      },
    ),
    { seed: 1 },
  );
});

test('a long list of proxies is sought by its passwords, and a long key in pieces', async () => {
  const PROXIES = Array.from({ length: 2000 }, (_, at) => `127.0.0.1:${at + 1000}:ann:Plover${at}x`).join('\n');
  const KEY = Array.from({ length: 500 }, (_, at) => `k${at}/+`).join('');
  const secrets = new Secrets({ ...(await sealed()), proxies: ['${env.PROXIES}'] }, { PROXIES, KEY });
  expect(secrets.redact(`Plover1999x ${encodeURIComponent(KEY)}`)).toMatch(/^\[secret\] (\[secret\])+$/);
});

test('a short secret is not cut out of longer words', async () => {
  expect(new Secrets(await sealed(), { KEY: 'ada' }).redact('ada of Canada')).toBe('[secret] of Canada');
});

test("only the template's own texts are opened", async () => {
  const secrets = new Secrets(await sealed(), { KEY: 'hunter2' });
  expect(secrets.reveal(['${env.KEY}', 'an option called ${env.KEY}'])).toEqual([
    'hunter2',
    'an option called ${env.KEY}',
  ]);
});

test('a missing secret is named', async () => {
  const template = await sealed();
  expect(() => new Secrets(template, {})).toThrow(/the environment variable KEY is not set/);
});

test('a message loses the start of a secret that was cut short, and redacting twice changes nothing', async () => {
  const secrets = new Secrets(await sealed(), { KEY: 'password4417plover' });
  expect(secrets.redactMessage('the password password4417pl...')).toBe('the password [secret]...');
  expect(new Secrets(await sealed(), { KEY: 'secret' }).redact('[secret] secret')).toBe('[secret] [secret]');
});
