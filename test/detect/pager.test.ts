import { expect, test } from '@playwright/test';
import fc from 'fast-check';
import { findPager, isDisabled, nextNumber } from '../../src/detect/pagers/pager.js';
import { locate } from '../../src/dom/locate.js';
import { contains } from '../../src/dom/tree.js';
import { ADDRESS, pageOf } from './pages.js';

const MENU = '<nav><a href=/steps>Next steps</a> <a href=/about>More about us</a> <a href=/more>More</a></nav>';
const ROWS = `<ul>${[1, 2, 3].map((id) => `<li class=row>${id} <a href=/p/${id}>2</a> <a href=/r/${id}>Next</a></li>`).join('')}</ul>`;
const to = (page, text = page, more = '') => `<a href="?page=${page}" ${more}>${text}</a>`;
const post = (page, text = page, more = '') =>
  `<a href="javascript:__doPostBack('g','Page$${page}')" ${more}>${text}</a>`;

function pagerIn(html, url = ADDRESS) {
  const page = pageOf(`${MENU}${ROWS}<div>${html}</div>`, url);
  const rows = page.$('.row').toArray();
  return { page, rows, pager: findPager(page, rows) };
}

const FOUND = {
  'Next by its text': ['next', `${to(1, '« Previous')} ${to(3, 'Next »', 'id=it')}`],
  'Next with an opaque address': ['next', '<a href=/x9f id=it>Next</a>'],
  'a button': ['next', '<button disabled>Previous</button><button id=it>Next</button>'],
  'a count': ['next', '<a href=/x id=it>Next 25 results</a>'],
  German: ['next', '<a href=/x id=it>Nächste Seite</a>'],
  Chinese: ['next', '<a>上一页</a><a href="javascript:void(0)" onclick="go(2)" id=it>下一页</a><a href=#>尾页</a>'],
  Japanese: ['next', '<a href=/x id=it>次の20件</a>'],
  'older posts': ['next', `${to(3, '← Older posts', 'id=it')} ${to(1, 'Newer posts →')}`],
  'an icon': ['next', '<button aria-label="Go to next page" id=it><svg></svg></button>'],
  'an image': ['next', '<a href=/x id=it><img src=/i/next.gif></a>'],
  'an item with a listener': ['next', '<ul class=pager><li class=prev></li><li class=next id=it>›</li></ul>'],
  'the single arrow of two': ['next', `<b>1</b> ${to(2)} ${to(3)} ${to(2, '›', 'id=it')} ${to(9, '»')}`],
  'a class for the disabled look': ['next', '<button class="disabled:opacity-50" id=it>Next</button>'],
  'numbers alone': ['numbers', `${to(1)} <b>2</b> ${to(3, 3, 'id=it')} ${to(4)}`],
  'numbers after bare text': ['numbers', `Pages: 1 | ${to(2, 2, 'id=it')} | ${to(3)}`],
  'numbers with a marked link': ['numbers', `<ul><li class=active>${to(1)}<li>${to(2, 2, 'id=it')}</ul>`],
  'numbers with none marked': ['numbers', `${to(1)} ${to(2, 2, 'id=it')} ${to(3)}`],
  'numbers, where » is the last page': ['numbers', `<b>1</b> ${to(2, 2, 'id=it')} ${to(3)} ${to(9, '»')}`],
  'numbers, where Next is the next block': ['numbers', `<b>1</b> ${post(2, 2, 'id=it')} ${post(3)} ${post(4, 'Next')}`],
  'numbers, in the last block': ['numbers', `<b>11</b> ${post(12, 12, 'id=it')} <a class=disabled>Next</a>`],
  'the end of a block': [
    'numbers',
    `${post(3, '...')} ${post(4)} ${post(5)} <span>6</span> ${post(7, '...', 'id=it')}`,
  ],
  'numbers on buttons': ['numbers', '<input type=submit value=1 disabled><input type=submit value=2 id=it>'],
  'load more': ['more', '<button id=it>Load more</button>'],
  'show more': ['more', '<button id=it>Show more permits</button>'],
  'load more in French': ['more', '<button id=it>Afficher plus de résultats</button>'],
};

for (const [name, [kind, html]] of Object.entries(FOUND)) {
  test(`finds ${name}`, () => {
    const { page, pager } = pagerIn(html);
    expect([pager?.kind, pager?.element.attribs.id]).toEqual([kind, 'it']);
    expect(
      locate(page, pager.locator).some((match) => contains(pager.element, match)),
      pager.locator,
    ).toBe(true);
  });
}

const ENDED = {
  'nothing but look-alikes': '',
  'a span': `${to(1, 'Previous')} <span>Next »</span>`,
  'a disabled item': `<ul class=pagination><li>${to(1)}<li class=active>${to(2)}<li class=disabled>${to(3, 'Next')}</ul>`,
  'a hidden button': '<button hidden>Load more</button>',
  'a link to this page': `<a href="${ADDRESS}">Next</a>`,
  'a link back to the first page': `${to(1)} ${to(2)} <b>3</b> ${to(1, 'Next')}`,
  'the last number': `${post(3, '...')} ${post(4)} <span>5</span>`,
  'a carousel': '<div class=carousel><button>Next</button></div>',
  'a date picker': '<div class=ui-datepicker><a class=next title=Next onclick="x()"></a></div>',
  'a questionnaire below the footer': `${'<p></p>'.repeat(80)}<form><input><button>Back</button><button>Next</button></form>`,
  'page sizes': '<b>10</b> <a href="?n=25">25</a> <a href="?n=50">50</a>',
  years: '<b>2019</b> <a href="?y=2020">2020</a> <a href="?y=2021">2021</a>',
  'more options': '<button>Show more options</button> <a href=/news>See more</a>',
  'the pager of a sidebar': `<aside>${to(2, 'Next')}</aside>`,
};

for (const [name, html] of Object.entries(ENDED)) {
  test(`no pager: ${name}`, () => {
    expect(pagerIn(html).pager?.text).toBeUndefined();
  });
}

test('numbers that share their parent with the rows are found', () => {
  const page = pageOf(`<p class=row>7</p><p class=row>8</p><b>1</b> ${to(2)}`);
  expect(findPager(page, page.$('.row').toArray())).toMatchObject({ kind: 'numbers', href: `${ADDRESS}?page=2` });
});

test('isDisabled', () => {
  const judged = (html) => isDisabled(pageOf(html).$('[x]')[0]);
  const off = [
    '<button x disabled>Next</button>',
    '<a x href=/ aria-disabled=true>Next</a>',
    '<a x href=/ class="page-link disabled">Next</a>',
    '<li class=ant-pagination-disabled><a href=#><span x>Next</span></a></li>',
    '<button disabled><i></i><span x>Next</span></button>',
    '<li x class=next><button disabled>Next</button></li>',
    '<a x>Next</a>',
    '<nav class=pager><span x>Next</span></nav>',
    '<p><a href=/1>Previous</a> <span x class=next>Next</span></p>',
  ];
  const on = [
    '<a href=/2><span x>Next</span></a>',
    '<a href=/2><i></i><span x>Next</span></a>',
    '<a x onclick="go()">Next</a>',
    '<a x tabindex=0>Next</a>',
    '<a x href=/2 aria-disabled=false>Next</a>',
    '<li x class=next><a href=/2>Next</a></li>',
    '<div x class=load-more>More</div>',
    '<span x class=next-btn>Next</span>',
    '<div x>Load more</div>',
  ];
  expect(off.filter((html) => !judged(html))).toEqual([]);
  expect(on.filter(judged)).toEqual([]);
});

test('numbers in blocks lead through every page once, with or without telling addresses', () => {
  const sizes = fc.record({ last: fc.integer({ min: 1, max: 23 }), block: fc.integer({ min: 2, max: 10 }) });
  fc.assert(
    fc.property(sizes, fc.boolean(), ({ last, block }, opaque) => {
      const link = (page, text) => (opaque ? `<a href=# to=${page}>${text}</a>` : post(page, text, `to=${page}`));
      for (let at = 1; at <= last; at++) {
        const first = at - ((at - 1) % block);
        const numbers = Array.from({ length: Math.min(block, last - first + 1) }, (_, index) => first + index);
        const cells = [
          ...(first > 1 ? [link(1, '«'), link(first - 1, '...')] : []),
          ...numbers.map((page) => (page === at ? `<span>${page}</span>` : link(page, page))),
          ...(first + block <= last ? [link(first + block, '...'), link(last, '»')] : []),
        ];
        const { page, pager } = pagerIn(`<table><tr><td>${cells.join('<td>')}</table>`);
        const expected = at < last ? String(at + 1) : undefined;
        expect(nextNumber(page.$('td a').toArray(), at)?.attribs.to).toBe(expected);
        expect(pager?.element.attribs.to).toBe(expected);
      }
    }),
    { seed: 7, numRuns: 40 },
  );
});
