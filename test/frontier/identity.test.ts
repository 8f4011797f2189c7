import { expect, test } from '@playwright/test';
import fc from 'fast-check';
import { canonical } from '../../src/frontier/identity.js';

test('spellings of one page get one address', () => {
  const spellings = [
    'HTTP://Site.test:80/x/../a',
    'http://site.test/a#top',
    'http://site.test/a#',
    'http://site.test/a?',
    'http://site.test/a;jsessionid=12AB',
    'http://site.test/a?utm_source=x&gclid=1&fbclid=2&PHPSESSID=3',
  ];
  expect(new Set(spellings.map((url) => canonical(url)?.href))).toEqual(new Set(['http://site.test/a']));
});

test('query bytes, their order and routes are kept', () => {
  for (const rest of ['?q=%B1%B1%be%a9', '?b=2&a=1', '?a=x+y&&c', '??a', '?outm_source=1', '#/inbox', '#!inbox']) {
    expect(canonical(`http://site.test/A${rest}`)?.href).toBe(`http://site.test/A${rest}`);
  }
  expect(canonical('http://site.test/?q=%B1%B1&utm_medium=web')?.search).toBe('?q=%B1%B1');
});

test('only http and https addresses have one', () => {
  for (const url of ['file:///etc/hosts', 'mailto:a@b.test', 'javascript:0', '/relative'])
    expect(canonical(url)).toBeNull();
});

test('a canonical address is its own canonical form', () => {
  const piece = fc.constantFrom(
    '/',
    '..',
    '.',
    '?',
    '#',
    '&',
    ';jsessionid=1',
    'utm_a=1',
    '%e9',
    '%2e',
    'a',
    '!',
    ' ',
    'é',
  );
  const property = fc.property(fc.array(piece), (pieces) => {
    const once = canonical(`http://site.test/${pieces.join('')}`)!.href;
    expect(canonical(once)!.href).toBe(once);
  });
  fc.assert(property, { seed: 1, numRuns: 1000 });
});
