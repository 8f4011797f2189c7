import { resolve } from 'node:path';
import { serve } from '../../fixtures/demo/server.js';
import { library } from '../../fixtures/library/library.js';
import { expect, test } from '../support/harness.js';

/** Serves the library, and gives a way to run commands on one example against it. */
async function open(desk, file) {
  const asked: string[] = [];
  const site = await serve(library(), 0, ({ path }) => path.startsWith('/library/') && asked.push(path));
  desk.cleanups.push(() => site.close());
  const vars = ['--var', `site=${site.url}`, '--var', 'rate=unlimited'];
  const cli = (command, ...args) => desk.cli([command, resolve(`forms/${file}`), ...args, ...vars]);
  async function run() {
    asked.length = 0;
    expect(await cli('run')).toMatchObject({ code: 0 });
    const records = desk.lines(`out/${file.replace('.yaml', '.jsonl')}`);
    return Object.fromEntries(records.map((record) => [record.url.replace(`${site.url}/library`, ''), record]));
  }
  return { asked, cli, run };
}

test('the general example gets the whole library, which can then be searched', async ({ desk }) => {
  const { cli, run } = await open(desk, 'crawl-general.yaml');
  expect(await cli('search', 'volcano')).toMatchObject({ code: 2, stderr: expect.stringContaining('Run it first') });
  const records = await run();
  expect(Object.keys(records)).toHaveLength(29);
  expect(records).toMatchObject({
    '/earth/etna': { status: 200, title: 'Etna', depth: 1, duplicateOf: null },
    '/print/etna': { duplicateOf: records['/earth/etna'].url },
    '/stacks/almanac': { status: 200 },
    '/lost/whaling': { status: 404 },
  });

  const json = await cli('search', 'volcano AND iceland', '--json', '--limit', '1');
  expect(JSON.parse(json.stdout)).toEqual(records['/earth/hekla']);
  const plain = await cli('search', 'vineyard', 'volcnao');
  expect(plain.stdout).toMatch(/^1\. +Etna\n.*\/earth\/etna\n.*buried \[vineyards\]/);
  expect(plain.stderr).toContain('Did you mean: vineyard volcano');
});

test('the focused example gets the pages about volcanoes and no others', async ({ desk }) => {
  const { run } = await open(desk, 'crawl-focused.yaml');
  const articles = Object.keys(await run()).filter((path) => !path.endsWith('/'));
  expect(articles).toEqual(['/earth/etna', '/earth/hekla', '/earth/lava', '/earth/pumice']);
});

test('the incremental example fills its copy within its budget', async ({ desk }) => {
  const { asked, run } = await open(desk, 'crawl-incremental.yaml');
  const first = await run();
  const second = await run();
  expect(Object.keys(second)).toEqual(expect.arrayContaining(Object.keys(first)));
  expect(Object.keys(second).length).toBeGreaterThan(10);
  expect(asked.filter((path) => path !== '/library/featured').length).toBeLessThanOrEqual(10);
});
