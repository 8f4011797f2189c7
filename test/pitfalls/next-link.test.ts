import { expect, test } from '@playwright/test';
import { leavesSearch } from '../../src/harvest/pager.js';

const LINKS = [
  ['?q=oak&page=3', '?page=1', true],
  ['?q=oak&start=40', '?q=&start=0', true],
  ['?q=oak&page=3', '', true],
  ['?q=oak&page=3', '?q=oak&page=4', false],
  ['?q=oak&page=2', '?page=3', false],
  ['?q=oak&page=2', '?cursor=f00d', false],
  ['?q=oak&page=0', '?page=1', false],
  ['?q=oak&page=2', '/3', false],
  // Some archives count their pages down.
  ['?q=oak&page=2', '?q=oak&page=1', false],
  ['?q=oak&page=2', '?q=oak', false],
] as const;

for (const [earlier, next, leaves] of LINKS) {
  test(`after ${earlier}, a Next link to "${next}" ${leaves ? 'leaves' : 'stays in'} the search`, () => {
    expect(leavesSearch(`http://site/list${earlier}`, `http://site/list${next}`)).toBe(leaves);
  });
}
