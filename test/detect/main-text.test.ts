import { expect, test } from '@playwright/test';
import { mainText } from '../../src/detect/article/main-text.js';
import { pageOf } from './pages.js';

const prose = (subject) =>
  `The council heard a long report on ${subject}, and agreed to return to the matter when the spring survey is done.`;
const paragraphs = (...subjects) => subjects.map((subject) => `<p>${prose(subject)}</p>`).join('');
const MENU = '<ul><li><a href=/>Home</a><li><a href=/news>News</a><li><a href=/help>Help</a></ul>';
const textOf = (html) => mainText(pageOf(html)).text;

test('an article comes without its surroundings, and the page is left as it was', () => {
  const page =
    pageOf(`<title>Dredging | Gazette</title>${MENU}<div class="layout has-sidebar"><article><h1>Dredging</h1>
    <div class=byline>By A. Writer</div>${paragraphs('silt', 'tides')}<p>Advertisement</p>
    <figure><img><figcaption>A barge</figcaption></figure><h2>Costs</h2>${paragraphs('fees', 'loans')}
    <p hidden>Unseen</p><script>track()</script></article><aside>${paragraphs('gossip')}</aside></div>
    <div id=comments>${paragraphs('a', 'b', 'c', 'd', 'e', 'f')}</div><footer>${paragraphs('rights')}</footer>`);
  const before = page.$.html();
  expect(mainText(page)).toEqual({
    title: 'Dredging | Gazette',
    text: [prose('silt'), prose('tides'), 'Costs', prose('fees'), prose('loans')].join('\n'),
  });
  expect(page.$.html()).toBe(before);
});

test('a manual keeps its sections, listings and tables', () => {
  const text =
    textOf(`${MENU}<main><section id=comments-and-sharing><h2>Use<a class=headerlink href=#u>¶</a></h2>${paragraphs('use', 'setup', 'flags')}
    <pre>if x:\n    <span class=comment># why</span></pre><section><h3>Limits</h3><table><tr><td>rows<td>200</table></section></section></main>`);
  expect(text).toMatch(/^Use\n/);
  expect(text).toContain('if x:\n    # why\nLimits\nrows 200');
});

test('a short page is read without its menu or small print', () => {
  expect(
    mainText(
      pageOf(`${MENU}<h1>Closed</h1><p>Back on Monday.</p><div class=footer>${paragraphs('a', 'b', 'c', 'd')}</div>`),
    ),
  ).toEqual({
    title: 'Closed',
    text: 'Back on Monday.',
  });
});

test('a page inside one form is read', () => {
  expect(textOf(`<form>${MENU}<p>Open daily.</p></form>`)).toBe('Open daily.');
});

test('Chinese paragraphs count as prose', () => {
  const line = '市水务局今天发布公告，河道清淤工程将于下月开工，预计明年春季完成。';
  expect(textOf(`${MENU}<div>${`<p>${line}</p>`.repeat(6)}</div><div>主办单位：市政府</div>`)).toBe(
    Array(6).fill(line).join('\n'),
  );
});

test('a marked word stays in its sentence', () => {
  expect(textOf('<p>Signed by <span class=author>Ann Lee</span> today.</p>')).toBe('Signed by Ann Lee today.');
});

test('an empty page has no title and no text', () => {
  expect(mainText(pageOf(''))).toEqual({ title: null, text: '' });
});
