// Drop-downs whose clicks go astray, or that hold values which nobody asked for.
import { expect, test } from '../support/harness.js';

const USES = ['Farm', 'Home', 'Industry', 'Mine'];
const RESULTS = { rows: 'li', key: 'use', fields: { use: {} } };

/** Runs in the page. Its list closes after each pick. */
function dropDown(names, { held = [], several, marks, tags, lostClicks = 0, opens = true }) {
  const [face, list, value] = ['face', 'list', 'value'].map((id) => document.getElementById(id));
  const make = (text, onclick, more) =>
    Object.assign(document.createElement('div'), { textContent: text, onclick, ...more });
  function set(values) {
    held = values;
    value.value = held.join();
    face.textContent = tags ? '' : held.join(', ') || 'Choose';
    for (const name of tags ? held : []) {
      const remove = (event) => (event.stopPropagation(), set(held.filter((each) => each !== name)));
      face.appendChild(make(name, null)).append(make('×', remove, { style: 'display: inline' }));
    }
  }
  function pick(name) {
    if (lostClicks-- > 0) return;
    const toggled = held.includes(name) ? held.filter((each) => each !== name) : [...held, name];
    set(several ? toggled : [name]);
    list.hidden = true;
  }
  face.onclick = () => {
    const offered = names.filter((name) => !tags || !held.includes(name));
    const classOf = (name) => (marks && held.includes(name) ? 'item selected' : 'item');
    list.replaceChildren(...offered.map((name) => make(name, () => pick(name), { className: classOf(name) })));
    list.hidden = !opens || !list.hidden;
  };
  set(held);
}

const field = (
  behaviour,
) => `<div><span>Use</span><div><div id="face" tabindex="0" style="min-height: 20px"></div></div></div>
  <input id="value" type="hidden" name="chosen"><div id="list" hidden></div>
  <script>(${String(dropDown)})(${JSON.stringify(USES)}, ${JSON.stringify(behaviour)})</script>`;

const listing = (text) =>
  text
    .split(',')
    .map((use) => `<li>${use}</li>`)
    .join('');

async function search(desk, behaviourAt, Use) {
  let visits = 0;
  const site = await desk.site(({ path, query }) => {
    if (path === '/') return `<form action="/s">${field(behaviourAt(visits++))}<button>Search</button></form>`;
    return path === '/s' ? listing(query.chosen) : undefined;
  });
  return desk.run({ start: site.url, form: { fields: { Use } }, results: RESULTS, pace: { rate: 'unlimited' } });
}

const MULTI_SELECTS = {
  'marks them in its list': { marks: true },
  'only names them': {},
  'shows them as tags and leaves them out of its list': { tags: true },
};

for (const [how, behaviour] of Object.entries(MULTI_SELECTS)) {
  test(`values that a multi-select opens with are taken out, if it closes after each pick and ${how}`, async ({
    desk,
  }) => {
    const opensWith = () => ({ ...behaviour, several: true, held: ['Farm', 'Industry', 'Mine'] });
    const { code, records, stderr } = await search(desk, opensWith, { together: ['Farm', 'Home'] });
    expect([code, records], stderr).toEqual([0, [{ use: 'Farm' }, { use: 'Home' }]]);
  });
}

test('a click that is lost is made again, in a list that was left open', async ({ desk }) => {
  const { code, records, stderr } = await search(desk, () => ({ lostClicks: 1 }), 'Home');
  expect([code, records], stderr).toEqual([0, [{ use: 'Home' }]]);
});

test('a list that shows nothing costs a retry', async ({ desk }) => {
  const { code, records, stderr } = await search(desk, (visit) => ({ opens: visit > 0 }), 'Home');
  expect([code, records], stderr).toEqual([0, [{ use: 'Home' }]]);
});

test('a sign-in form may have a drop-down', async ({ desk }) => {
  const site = await desk.site(({ method, query, headers }) => {
    const isRight = method === 'POST' && query.password === 'sesame' && query.chosen === 'Mine';
    if (isRight) return { status: 303, headers: { location: '/', 'set-cookie': 'in=1' }, body: '' };
    if (headers.cookie) return `<a href="/out">Sign out</a>${listing('Mine')}`;
    return `<form method="post">${field({})}<input type="password" name="password"><button>Sign in</button></form>`;
  });
  const login = { url: '/', fields: { Use: 'Mine', password: '${env.PASSWORD}' }, signedIn: 'text=Sign out' };
  const template = { start: site.url, login, results: RESULTS, pace: { rate: 'unlimited' } };
  const { code, records, stderr } = await desk.run(template, { env: { PASSWORD: 'sesame' } });
  expect([code, records], stderr).toEqual([0, [{ use: 'Mine' }]]);
});
