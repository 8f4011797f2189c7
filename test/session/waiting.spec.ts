import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from '../support/harness.js';

/** Each is what the page does once Search is clicked, with the old rows still up. `show(q)` draws the right ones. */
const WAYS = {
  'a long timer': 'setTimeout(() => show(q), 1800)',
  'XHR after a debounce': `setTimeout(() => { const xhr = new XMLHttpRequest(); xhr.onload = () => show(q); xhr.open('GET', '/slow'); xhr.send() }, 300)`,
  'a job that is polled': `let turns = 0; (async function poll() { await fetch('/quick'); if (++turns < 4) setTimeout(poll, 300); else show(q) })()`,
  JSONP: `window.done = () => show(q); document.head.append(Object.assign(document.createElement('script'), { src: '/slow?script=1' }))`,
  'rows that trickle in': `list.innerHTML = ''; let at = 0; (function add() { list.innerHTML += '<li>' + q + ++at; if (at < 3) setTimeout(add, 150) })()`,
  'a debounce made of an interval': `const id = setInterval(() => { clearInterval(id); fetch('/slow').then(() => show(q)) }, 300)`,
  'a chain of requests through one timer': `const later = (f) => setTimeout(() => f()); later(() => fetch('/quick').then(() => later(() => fetch('/slow').then(() => later(() => show(q))))))`,
  'a worker': `new Worker(URL.createObjectURL(new Blob(['setTimeout(() => postMessage(1), 700)']))).onmessage = () => show(q)`,
};

async function harvest(desk, onSearch, onLoad = '', pace = {}) {
  const site = await desk.site(async ({ path, query }) => {
    if (path === '/never') return false;
    if (path === '/broken') return { status: 500 };
    if (path === '/refused') return { status: 400 };
    if (path === '/slow') await sleep(700);
    if (path !== '/')
      return path === '/robots.txt'
        ? undefined
        : { body: query.script ? 'done()' : '{}', headers: { 'content-type': 'text/javascript' } };
    return `<input id="word"><button>Search</button><ul id="list"><li>featured</ul><script>
      const show = (q) => (list.innerHTML = [1, 2, 3].map((n) => '<li>' + q + n).join(''));
      document.querySelector('button').onclick = () => { const q = word.value; ${onSearch} }; ${onLoad}</script>`;
  });
  return desk.run({
    start: `${site.url}/`,
    form: { fields: { word: ['a', 'b'] } },
    results: { rows: 'li', fields: { id: {} } },
    pages: 'none',
    pace: { rate: 'unlimited', concurrency: 1, timeout: '8s', retries: 0, ...pace },
  });
}

const RIGHT = ['a1', 'a2', 'a3', 'b1', 'b2', 'b3'].map((id) => ({ id }));

for (const [way, onSearch] of Object.entries(WAYS)) {
  test(`it waits for ${way}`, async ({ desk }) => {
    expect((await harvest(desk, onSearch)).records).toEqual(RIGHT);
  });
}

test('a request that never ends, a page that polls faster than the pace, and a broken counter hold nothing up', async ({
  desk,
}) => {
  const onLoad = `fetch('/never'); setInterval(() => fetch('/quick?' + Date.now()), 30); (function spin() { requestAnimationFrame(spin) })()`;
  const { records, summary } = await harvest(desk, `fetch('/broken'); fetch('/slow').then(() => show(q))`, onLoad, {
    rate: '4/s',
  });
  expect([records, summary.warnings]).toEqual([RIGHT, [expect.stringContaining('/broken')]]);
});

for (const path of ['/broken', '/refused']) {
  test(`old rows are not taken for the answer when the request is ${path.slice(1)}`, async ({ desk }) => {
    const { summary } = await harvest(desk, `fetch('${path}').then((reply) => reply.ok && show(q))`);
    expect(summary).toMatchObject({ status: 'incomplete', records: 0 });
  });
}
