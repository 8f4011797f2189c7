import { gzipSync } from 'node:zlib';
import { expect, test } from '@playwright/test';
import { MAX_SITEMAP_BYTES, parseSitemap } from '../../src/read/sitemap.js';

const read = (content: string | Buffer) => parseSitemap(Buffer.from(content), 'http://site.test/maps/all.xml');
const URLSET = `\uFEFF <?xml version="1.0"?><!-- made today -->
  <s:urlset xmlns:s="x"><s:url><s:loc>
    http://site.test/a?x=1&amp;y=2 </s:loc><image:image><image:loc>http://site.test/a.png</image:loc></image:image></s:url>
  <s:url><s:loc><![CDATA[/b?x=1&y=2]]></s:loc></s:url><s:url><s:loc>file:///c</s:loc></s:url></s:urlset><p>Cached`;

test('reads XML with prefixes, entities and CDATA, gzipped or in UTF-16', () => {
  for (const content of [URLSET, gzipSync(URLSET), Buffer.from(URLSET, 'utf16le')]) {
    expect(read(content)).toEqual({
      pages: ['http://site.test/a?x=1&y=2', 'http://site.test/b?x=1&y=2'],
      sitemaps: [],
    });
  }
});

test('reads an index, text and feeds', () => {
  const index =
    '<sitemapindex><sitemap><loc>1.xml</loc></sitemap><sitemap>http://site.test/2.xml</sitemap></sitemapindex>';
  expect(read(index).sitemaps).toEqual(['http://site.test/maps/1.xml', 'http://site.test/2.xml']);
  for (const content of [
    '# pages\r\nhttp://site.test/a\r\n\r\n',
    '<rss><channel><link>/</link><item><link>/a</link></item></channel></rss>',
    '<feed><link href="/"/><entry><link href="/a"/><link rel="edit" href="/edit"/></entry></feed>',
  ]) {
    expect(read(content).pages).toEqual(['http://site.test/a']);
  }
  expect(read('<urlset/>').pages).toEqual([]);
});

test('says what is wrong with a broken or oversized one', () => {
  expect(() => read('<urlset><url><loc>/a</loc></url><url><lo')).toThrow('cut short');
  expect(() => read('<!doctype html><html><body>Not found')).toThrow('begins with <html>');
  expect(() => read('Not found')).toThrow('neither XML nor a list');
  expect(() => read(gzipSync(URLSET).subarray(0, 60))).toThrow('broken gzip');
  expect(() => read(`<urlset>${'<url>'.repeat(1000)}`)).toThrow('over 100 deep');
  expect(() => read(gzipSync(Buffer.alloc(MAX_SITEMAP_BYTES + 1, ' '), { level: 1 }))).toThrow('larger than 50 MB');
});
