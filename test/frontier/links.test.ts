import { expect, test } from '@playwright/test';
import { linksOf } from '../../src/read/links.js';
import { parseHtml } from '../../src/dom/parse.js';

const links = (html: string) => linksOf(parseHtml(html, 'http://site.test/dir/page'));
const paths = (html: string) => links(html).map(({ url }) => url.replace('http://site.test', ''));

test('links are absolute, with their query bytes untouched', () => {
  expect(
    paths(`<base href="/base/"><a href=" a?q=%B1%B1&amp;x=1 ">A</a><a name="top"></a><map><area href="/map"></map>
      <iframe src="/frame"></iframe><ul hidden><li><a href="/menu">Menu</a></ul>
      <a href="mailto:a@b.test">Mail</a><a href="javascript:go()">Go</a><a href="file:///x">File</a>
      <meta http-equiv="Refresh" content="0; URL='/next'">`),
  ).toEqual(['/base/a?q=%B1%B1&x=1', '/map', '/frame', '/menu', '/next']);
});

test('nofollow holds for a link or for the page', () => {
  expect(paths('<a href="/a" rel="noopener NOFOLLOW">A</a><a href="/b">B</a>')).toEqual(['/b']);
  expect(paths('<meta name="ROBOTS" content="noindex,nofollow"><a href="/b">B</a>')).toEqual([]);
  expect(paths('<meta name="robots" content="max-image-preview:none"><a href="/b">B</a>')).toEqual(['/b']);
});

test('sign-out links are left out, and pages about signing out are not', () => {
  const html = `<a href="/bye">Sign out</a><a href="/x">退出登录</a><a href="/users/sign_out"></a>
    <a href="/wp-login.php?action=logout&n=1">Leave</a><a href="/Logout.aspx">Leave</a>
    <a href="/help/how-to-logout">How to log out</a><a href="/blog/outline">Blog outline</a><a href="/y">英国退出</a>`;
  expect(paths(html)).toEqual(['/help/how-to-logout', '/blog/outline', '/y']);
});

test('a link has its words, the words around it, and the block of its siblings', () => {
  const [first, second, third] = links(`<p>Lava <b>flows</b> from <a href="/a">Mount\n Etna</a> today.</p>
    <ul><li><a href="/b"><img alt="Ash cloud"></a></li><li><a href="/c">Bread</a> recipes</li></ul>`);
  expect(first).toMatchObject({ text: 'Mount Etna', context: 'Lava flows from today.' });
  expect(second).toMatchObject({ text: 'Ash cloud', context: '', block: third!.block });
  expect(first!.block).not.toBe(second!.block);
});

test('a page of 30,000 links in one paragraph is read in full', () => {
  const found = links(`<p>${'Some words and <a href="/a">a link</a>. '.repeat(30_000)}</p>`);
  expect(found).toHaveLength(30_000);
  expect(found[15_000]!.context.length).toBeLessThan(130);
});
