import { expect, test } from '@playwright/test';
import fc from 'fast-check';
import { parse } from 'yaml';
import { writeTemplate } from '../../src/draft/write.js';

const read = (text) => parse(text, { schema: 'failsafe' });

test('a map with nothing but comments under it, at any depth, is a comment too', () => {
  const fields = { key: 'fields', entries: [{ key: 'Town', value: 'Bath', off: true }] };
  expect(writeTemplate([], [[{ key: 'form', entries: [fields] }]])).toMatch(/^# form:/);
});

test("a site's words stay text, as keys, values and comments", () => {
  const pieces = [
    'a',
    ' ',
    '\n',
    '\r',
    '#',
    ':',
    '-',
    '"',
    "'",
    '\\',
    '[',
    '}',
    ',',
    '*',
    '&',
    '\t',
    '\u2028',
    '\u0085',
    '招',
    '?',
    '---',
    '%',
    '|',
  ];
  const text = fc.array(fc.constantFrom(...pieces), { maxLength: 6 }).map((parts) => parts.join(''));
  fc.assert(
    fc.property(text.filter(Boolean), text, text, (key, value, note) => {
      const entries = [
        { key, value, note },
        { key: 'map', value: { [key]: [value, value] } },
        { key: 'spare', value, note, off: true },
      ];
      expect(read(writeTemplate([note], [[{ key: 'fields', entries, note }]]))).toEqual({
        fields: { [key]: value, map: { [key]: [value, value] } },
      });
    }),
    { seed: 3, numRuns: 1000 },
  );
});

test('a site cannot make a template read a secret', () => {
  const entries = [
    { key: 'Type', value: 'All ${env.HOME}' },
    { key: 'Password', secret: 'SITE_PASSWORD' },
  ];
  expect(read(writeTemplate([], [[{ key: 'fields', entries }]]))).toEqual({
    fields: { Password: '${env.SITE_PASSWORD}' },
  });
});
