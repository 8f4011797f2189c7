import { createReadStream } from 'node:fs';
import { WARCParser } from 'warcio';
import { expect, test } from '../support/harness.js';

test('a WARC file holds the pages that answered 304, and those that were not asked for', async ({ desk }) => {
  const versions = { '/': 1, '/a': 1, '/b': 1 };
  const site = await desk.site(({ path, headers }) => {
    if (!versions[path]) return undefined;
    const etag = `"${versions[path]}"`;
    if (headers['if-none-match'] === etag) return { status: 304, headers: { etag } };
    return {
      headers: { etag },
      body: `<p>${path} in version ${versions[path]}</p><a href="/a">A</a> <a href="/b">B</a>`,
    };
  });
  const crawl = (settings, args = []) =>
    desk.run({ start: `${site.url}/`, crawl: settings, pace: { rate: 'unlimited' } }, { args });
  async function archived(settings) {
    site.requests.length = 0;
    await crawl(settings, ['--out', 'site.warc.gz']);
    const pages = [];
    for await (const record of new WARCParser(createReadStream(desk.path('site.warc.gz'))))
      if (record.warcType === 'response') pages.push(/<p>(.*?)</.exec(await record.contentText())[1]);
    return pages.sort();
  }
  const conditional = () => site.requests.filter(({ headers }) => headers['if-none-match']).length;

  await crawl({ revisit: 'changed' });
  expect(await archived({ revisit: 'changed' })).toEqual(['/ in version 1', '/a in version 1', '/b in version 1']);
  expect(conditional()).toBe(0);

  versions['/a'] = 2;
  const latest = ['/ in version 1', '/a in version 2', '/b in version 1'];
  expect(await archived({ revisit: 'changed' })).toEqual(latest);
  expect(conditional()).toBe(3);

  expect(await archived({ revisit: 'adaptive', maxPages: 1 })).toEqual(latest);
  expect(conditional()).toBe(1);
});
