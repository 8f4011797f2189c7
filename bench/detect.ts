// Times each detector on generated pages of two sizes. Time that grows in step with the page shows as a ratio near 4.
import { findControls } from '../src/detect/forms/controls.js';
import { findForms } from '../src/detect/forms/forms.js';
import { mainText } from '../src/detect/article/main-text.js';
import { findPager } from '../src/detect/pagers/pager.js';
import { parseHtml } from '../src/dom/parse.js';
import type { Snapshot } from '../src/model/snapshot.js';

const SIZES = [500_000, 2_000_000] as const;
const PROSE = 'The council heard a long report on the harbour, and agreed to return to the matter in the spring.';

const PAGES: Record<string, (index: number) => string> = {
  manual: (index) =>
    `<section><h2>Part ${index}</h2><p>${PROSE} <a href="/p/${index}">See <code>this</code></a></p></section>`,
  'rows of links': (index) => `<div><a href="/r/${index}">${index}</a> <span>Harbour</span> <a href="#">Next</a></div>`,
  'rows of controls': (index) =>
    `<div><input type="checkbox" name="c${index}"> Row ${index} <input><button>Go</button></div>`,
  'many forms': (index) => `<form><label>Name <input name="q${index}"></label><button>Search</button></form>`,
};
const DETECTORS: Record<string, (page: Snapshot) => unknown> = { findControls, findForms, findPager, mainText };

function fill(piece: (index: number) => string, bytes: number): string {
  let html = '';
  for (let index = 0; html.length < bytes; index++) html += piece(index);
  return html;
}

/** CPU time, which other work on the machine does not stretch. */
function milliseconds(work: () => unknown): number {
  const before = process.cpuUsage();
  work();
  const { user, system } = process.cpuUsage(before);
  return Math.round((user + system) / 1000);
}

const table: Record<string, Record<string, string>> = {};
for (const [name, piece] of Object.entries(PAGES)) {
  const pages = SIZES.map((bytes) => parseHtml(fill(piece, bytes), 'https://example.org/'));
  const row = Object.entries(DETECTORS).map(([detector, detect]) => {
    // A copy of the snapshot shares nothing that an earlier detector has worked out.
    const times = pages.map((page) => milliseconds(() => detect({ ...page })));
    return [detector, times.join(' / ')] as const;
  });
  table[name] = Object.fromEntries(row);
}
console.log('CPU milliseconds for a page of 0.5 MB / 2 MB');
console.table(table);
