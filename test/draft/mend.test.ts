import { expect, test } from '@playwright/test';
import { recordsOf } from '../../src/detect/lists/lists.js';
import { toFields } from '../../src/detect/lists/spec.js';
import { mend } from '../../src/draft/mend.js';
import { fieldEntries } from '../../src/draft/entry.js';
import { readRows } from '../../src/read/rows.js';
import { pageOf } from '../detect/pages.js';

test('a type that a value does not fit is dropped, and a missing column becomes optional', () => {
  const page = pageOf('<table><tr><th>Permit</th><th>Fee</th></tr><tr><td>P-1</td><td>waived</td></tr></table>');
  const drafted = { permit: { column: 'Permit' }, fee: { column: 'Fee', type: 'number' }, agent: { column: 'Agent' } };
  const entries = fieldEntries(drafted);
  const specs = () => Object.fromEntries(entries.map(({ key, value }) => [key, value]));
  const context = { page, settings: [], locale: 'en-US', timezone: 'UTC' };
  const flaws = () => readRows({ rows: 'tr', key: [], fields: toFields(specs()) }, context)[0].flaws;

  expect(mend([[{ key: 'results', entries: [{ key: 'fields', entries }] }]], flaws())).toHaveLength(2);
  expect(flaws()).toEqual([]);
  expect(recordsOf(page, { rows: 'tr', fields: specs() })).toEqual([{ permit: 'P-1', fee: 'waived', agent: null }]);
});
