import { expect, test } from '@playwright/test';
import { dropsQuery } from '../../src/read/checks/past-the-end.js';

const FROM_LATER_PAGES = [
  ['?q=oak&page=3', '?page=1', 'yes'],
  ['?q=oak&start=40', '?q=&start=0', 'yes'],
  ['?q=oak&page=3', '', 'yes'],
  ['/East/3', '', 'yes'],
  ['/East/3', '/East/4', 'no'],
  ['?q=oak&page=3', '?q=oak&page=4', 'no'],
  ['?q=oak&page=2', '?page=3', 'no'],
  ['?q=oak&page=2', '?cursor=f00d', 'no'],
  ['?q=oak&page=0', '?page=1', 'no'],
  ['?q=oak&page=2', '/3', 'no'],
  // Some archives count their pages down.
  ['?q=oak&page=2', '?q=oak&page=1', 'no'],
  ['?q=oak&page=2', '?q=oak', 'no'],
];
const FROM_FIRST_PAGES = [
  ['?q=oak', '', 'yes'],
  ['?q=oak', '?page=1', 'maybe'],
  ['?q=oak', '?page=2', 'no'],
  ['?q=oak', '?q=oak&page=1', 'no'],
];

for (const [links, isFirst] of [
  [FROM_LATER_PAGES, false],
  [FROM_FIRST_PAGES, true],
] as const) {
  for (const [from, to, drops] of links) {
    test(`on ${from}, does a Next link to "${to}" drop the query? ${drops}`, () => {
      expect(dropsQuery(`http://site/list${from}`, `http://site/list${to}`, isFirst)).toBe(drops);
    });
  }
}
