import { expect, test } from '@playwright/test';
import { mainText } from '../../src/detect/article/main-text.js';
import { parseHtml } from '../../src/dom/parse.js';
import { markdownOf } from '../../src/read/markdown.js';
import { signOfScript } from '../../src/read/script-signs.js';
import { withoutLinkTargets } from '../../src/text/words.js';

const URL = 'http://site.test/guide/';
const PROSE = 'The lid is opened by lifting it, and closed again by the same movement done the other way. '.repeat(4);

function markdown(html) {
  const dom = parseHtml(html, URL);
  return mainText(dom, (content) => markdownOf(dom, content)).text;
}

test('Markdown keeps the structure of the main text, and none of the furniture', () => {
  const text = markdown(`<title>Lids</title><nav><a href="/">Home</a></nav><main>
    <h1>Lids<a class="headerlink" href="#lids">¶</a></h1><p>${PROSE}</p><p hidden>Hidden</p>
    <ol start="3"><li>Lift<ul><li><a href="care?a=1">Care</a></ul><li><a href="javascript:drop()">Drop</a></ol>
    <table><tr><th>Size<th>Price<tr><td>a|b<td><b>3</b></table>
    <pre><code class="language-sh">open *\n  lid</code></pre><p># not *a* heading <img src="data:," alt="dot"></p>
    <aside>Also read</aside></main><footer>Imprint</footer>`);
  expect(text.split('\n\n')).toEqual([
    '# Lids',
    PROSE.trim(),
    '3. Lift\n   - [Care](http://site.test/guide/care?a=1)\n4. Drop',
    '| Size | Price |\n| - | - |\n| a\\|b | **3** |',
    '```sh\nopen *\n  lid\n```',
    '\\# not \\*a\\* heading',
  ]);
  expect(withoutLinkTargets(text)).toContain('   - Care\n');
});

test('a table that lays out a page is read as blocks, and no depth is too great', () => {
  expect(markdown('<table><tr><td><h2>Lids</h2><p>Lift<td>Drop</table>')).toBe('## Lids\n\nLift\n\nDrop');
  expect(markdown(`${'<div>'.repeat(5000)}Deep`)).toBe('Deep');
});

const SCRIPT = '<script src="/app.js"></script>';
for (const [html, isSuspect] of [
  [`<div id="root"></div>${SCRIPT}`, true],
  [`<nav>${PROSE}</nav><main></main>${SCRIPT}`, true],
  [`<p>${PROSE}</p><div id="results">Loading…</div>${SCRIPT}`, true],
  [`<a href="/">Home</a><noscript>Please enable JavaScript</noscript>${SCRIPT}`, true],
  [`<p>${PROSE}</p><script>document.write('<a href="/x">More</a>')</script>`, true],
  [`<script>location.href = '/next'</script>`, true],
  [`<p>${PROSE}</p><div id="results"></div><noscript>Comments need JavaScript</noscript>${SCRIPT}`, false],
  [`<p>${PROSE}</p><script>window.$ || document.write('<script src="/$.js"><\\/script>')</script>`, false],
  [`<main><img src="/plate.png"></main>${SCRIPT}`, false],
  ['<div id="root"></div><script type="application/ld+json">{}</script>', false],
]) {
  test(`${isSuspect ? 'needs' : 'needs no'} browser: ${html.replace(PROSE, '…')}`, () => {
    expect(signOfScript(parseHtml(html, URL)) !== undefined).toBe(isSuspect);
  });
}
