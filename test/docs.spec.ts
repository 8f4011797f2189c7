import { existsSync, readFileSync, readdirSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { parse } from 'yaml';
import { expect, test } from './support/harness.js';

const PAGES = ['README.md', ...readdirSync('docs').flatMap((name) => (name.endsWith('.md') ? `docs/${name}` : []))];
const read = (page) => readFileSync(page, 'utf8');
const anchorsOf = (page) =>
  [...read(page).matchAll(/^#+ (.*)/gm)].map(([, title]) =>
    title
      .toLowerCase()
      .replace(/[^\w -]/g, '')
      .replaceAll(' ', '-'),
  );

test('every link in the docs leads somewhere, and the README lists every page', () => {
  const broken = PAGES.flatMap((page) =>
    [...read(page).matchAll(/\]\((?!http)([^)#]*)#?([^)]*)\)/g)].flatMap(([link, path, anchor]) => {
      const target = path ? join(dirname(page), path) : page;
      return existsSync(target) && (!anchor || anchorsOf(target).includes(anchor)) ? [] : `${page}: ${link}`;
    }),
  );
  expect(broken).toEqual([]);
  expect(PAGES.slice(1).filter((page) => !read('README.md').includes(`(${page})`))).toEqual([]);
});

for (const page of ['README.md', 'docs/templates.md']) {
  test(`the template that ${page} shows harvests the demo site`, async ({ desk }) => {
    const server = desk.start(['demo', '--serve', '--port', '0']);
    await expect.poll(() => server.output.stderr, { timeout: 30_000 }).toMatch(/http:\/\/127.0.0.1:\d+/);
    const shown = /```yaml\n([^]*?)```/
      .exec(read(page))[1]
      .replace(/http:\/\/127.0.0.1:\d+/, /http:\/\/127.0.0.1:\d+/.exec(server.output.stderr)[0]);
    const { summary } = await desk.run({ ...parse(shown, { schema: 'failsafe' }), pace: { rate: 'unlimited' } });
    expect(summary).toMatchObject({ status: 'complete', unverified: 0, records: 90 });
  });
}
