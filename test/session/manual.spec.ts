import { prose } from '../frontier/support.js';
import { expect, test } from '../support/harness.js';

const PAGES = 30;
const ASSETS = {
  '/site.css': ['text/css', '.kind-a, .kind-b { color: red } @media screen { .draft { display: none } }'],
  // Only the search page loads it.
  '/index.js': ['text/javascript', `const words = "${'abcdefghijklmnopqrstuvwxyz'.replace(/./g, 'kind-$& ')}"`],
  '/site.js': [
    'text/javascript',
    `for (const pre of document.querySelectorAll('pre')) pre.insertAdjacentHTML('beforebegin', '<span class="copybutton">>>></span>');
     for (const box of document.querySelectorAll('.summary, #answers')) box.textContent = 'Written by the script';`,
  ],
};
/** Late in the crawl, and each unlike the rest only by a name that the style sheet or the script knows. */
const ODD = {
  20: '<p class="draft">Not for readers</p>',
  23: '<p class="summary">Loading</p>',
  26: '<div id="answers"></div>',
};

const pathOf = (number) => `/${'part/'.repeat(number % 3)}page-${number}.html`;

function pageOf(number) {
  const root = '../'.repeat(number % 3) || './';
  const kind = `kind-${String.fromCharCode(97 + (number % 26))}`;
  return `<title>Page ${number}</title><link rel="stylesheet" href="${root}site.css">
    <script>const root = "${root}", page = "page-${number}.html";</script>
    <main><div id="part-${number}"><p class="${kind}">${prose(`a${number}`, 60)}</p>${ODD[number] ?? ''}
    <pre>open lid</pre><p>${prose(`b${number}`, 60)}</p></div></main>
    <nav><a href="/search.html">Search</a> <a href="${pathOf((number + 1) % PAGES)}">Next</a></nav><script src="${root}site.js"></script>`;
}

test('plain HTTP takes the pages of a manual, but for those that its script or style sheet changes', async ({
  desk,
}) => {
  const site = await desk.site(({ path }) => {
    const [type, body] = ASSETS[path] ?? [];
    if (body) return { headers: { 'content-type': type }, body };
    if (path === '/search.html')
      return `<script src="/index.js"></script><main><p>Search<pre>open lid</pre><p>Type a word</main>`;
    const number = /page-(\d+)/.exec(path)?.[1];
    return number && pageOf(Number(number));
  });
  const run = await desk.run({ start: site.url + pathOf(0), crawl: {}, pace: { rate: 'unlimited', concurrency: 1 } });
  expect(run.summary).toMatchObject({ status: 'complete', shortCuts: { pages: 'HTTP took 25, with 0 spot checks' } });
  const middleOf = ({ text }) => text.split('\n').slice(1, -1).join(' | ');
  const odd = run.records.filter((record) => middleOf(record) !== 'open lid');
  expect(odd.map((record) => [record.title, middleOf(record)]).sort((a, b) => a[0].localeCompare(b[0]))).toEqual([
    ['Page 23', 'Written by the script | open lid'],
    ['Page 26', 'Written by the script | open lid'],
  ]);
});
