import { expect, test } from '@playwright/test';
import { addressMatcher, globProblem } from '../../src/template/address-globs.js';
import { loadTemplate } from '../../src/template/load.js';

const matches = (glob, address) => addressMatcher([glob])(new URL(address, 'http://site.test'));

const CASES: [glob: string, taken: string[], left: string[]][] = [
  ['**/*do=*', ['/wiki?id=a&do=edit', '/?do=x', '/a/b?do=go&to=/c/d'], ['/wiki?id=a', '/do']],
  ['**/*?*', ['/a?b', '/a/?b=c/d', '/?b'], ['/', '/abc', '/a/bc']],
  ['/list?page=*', ['/list?page=2', '/list/?page=2&x=y'], ['/list', '/list?size=2']],
  ['/go?to=/shop/*', ['/go?to=/shop/a', '/go?to=%2Fshop%2Fa'], ['/go?to=/news/a']],
  ['/find?q=café au lait', ['/find?q=caf%C3%A9+au+lait'], ['/find?q=tea']],
  ['**/*.pdf', ['/a.pdf', '/a/b.pdf?v=2'], ['/view?file=a.pdf']],
  ['/year=20??/**', ['/year=2024/a/b', '/year=2024/a?x=1'], ['/year=1999/a']],
  ['!**/*print=*', ['/a', '/a?b=c'], ['/a?print=1']],
];

for (const [glob, taken, left] of CASES) {
  test(`the glob ${glob}`, () => {
    expect([...taken, ...left].filter((address) => matches(glob, address))).toEqual(taken);
    expect(globProblem(glob)).toBeUndefined();
  });
}

test('a glob that can match nothing is refused, with one that matches what was meant', async () => {
  for (const [glob, meant] of [
    ['guide/**', '/guide/a'],
    ['./guide/**', '/guide/a'],
    ['*.pdf', '/a/b.pdf'],
    ['.pdf', '/a/b.pdf'],
    ['*do=*', '/a?do=edit'],
    ['?sort=', '/a?sort=up'],
    ['https://site.test/guide/**', '/guide/a'],
  ]) {
    expect(matches(glob, meant), glob).toBe(false);
    expect(matches(/Write "(.*)"$/.exec(globProblem(glob))[1], meant), glob).toBe(true);
  }
  for (const glob of ['**', '**.pdf', '*/a', '{/a,/b}/**', '@(/a|/b)', '!/a'])
    expect(globProblem(glob)).toBeUndefined();
  const template = { start: 'http://site.test/', crawl: { exclude: ['/a', '/b#c'] } };
  await expect(loadTemplate(template)).rejects.toThrow('`exclude`: "/b#c" can match nothing');
});
