import { expect, test } from '@playwright/test';
import { parseHtml } from '../../src/dom/parse.js';
import { formsOn } from '../../src/draft/crawl/forms-on.js';

const addresses = (html, url = 'http://site.test/page') => [...formsOn(parseHtml(html, url)).keys()];
const box = (label, name, type = 'text') => `<label>${label} <input type="${type}" name="${name}"></label>`;
const press = (words) => `<button>${words}</button>`;
const WARDS = '<label>Ward <select name="ward"><option value="">All<option>North<option>South</select></label>';

/** Each is an action and what the form holds. */
const SEARCHES = [
  ['/notices', WARDS + press('Search')],
  ['/register', `<h2>Search the register</h2>${box('Company name', 'name')}${press('Search')}`],
  ['/alerts', `${box('Product', 'product')}${press('Find')}`],
  ['/search', `${box('Words', 'q')}${press('Go')}`],
  ['/liste', box('Stichwort', 'wort') + press('Suchen')],
  ['/avis', box('Mots-clés', 'mots') + press('Rechercher')],
  ['/actas', box('Título', 'titulo') + press('Buscar')],
  ['/spisok', box('Название', 'n') + press('Найти')],
  ['/list', box('企业名称', 'mc') + press('查询')],
  ['/list', box('キーワード', 'k') + press('検索')],
];

const OTHERS = [
  ['/in', box('User', 'user') + box('Password', 'pass', 'password') + press('Sign in')],
  ['/anmelden', box('Benutzer', 'key') + press('Anmelden')],
  ['/recover', `<h2>Find your account</h2>${box('User name', 'q')}${press('Search')}`],
  ['/news', box('E-mail', 'q', 'email') + press('Subscribe')],
  ['/search', box('Keywords', 'q') + box('Your e-mail', 'to') + press('Search')],
  [
    '/search',
    `${box('Keywords', 'q')}<label><input type="checkbox" name="w" checked> Alert me to new hits</label>${press('Search')}`,
  ],
  ['/search/save', box('Name of this search', 'search_name') + press('OK')],
  ['/search', box('Keywords', 'q') + press('Search and subscribe')],
  ['/suche', box('Suchbegriff', 'q') + press('Suchauftrag speichern')],
  ['/recherche', box('Mots-clés', 'q') + press('S’abonner à cette recherche')],
  ['/tools', box('Find', 'find') + box('With', 'with') + press('Find and replace')],
  ['/files', box('Search for', 'q') + press('Delete matches')],
  ['/files/delete', box('Search for', 'q') + press('Search')],
  ['/files', `<input type="hidden" name="_method" value="DELETE">${box('Query', 'q')}${press('Filter')}`],
  ['/files', `${box('Query', 'q')}<select name="action"><option>List<option>Remove</select>${press('Search')}`],
  ['/archivos', box('Buscar', 'q') + press('Eliminar')],
  ['/wenjian', box('关键词', 'kw') + press('查找并删除')],
  ['/kontakt', box('Name', 'name') + '<textarea name="text"></textarea>' + press('Absenden')],
  ['/contact', box('Subject', 'query') + press('Submit')],
  ['/ask', box('Your query', 'query') + box('Phone', 'p', 'tel') + press('Submit query')],
  ['/otzyv', box('Комментарий', 'text') + press('Отправить')],
  ['/liuyan', box('内容', 'text') + press('提交')],
  ['/palaute', box('Viesti', 'text') + press('Lähetä')],
  ['/shout', box('Say it', 'text') + press('OK')],
  ['/search/feedback', box('What were you looking for?', 'search_term') + press('Submit')],
  ['/cart/add', box('Find by item number', 'q') + press('Go')],
  ['/shop', `${WARDS}${box('Quantity', 'qty')}${press('Add to basket')}`],
  ['/kaimono', box('商品検索', 'q') + press('購入')],
  ['/poll', `<h2>Search poll</h2>${WARDS}${press('Vote')}`],
];

for (const method of ['get', 'post']) {
  const isSent = ([action, inside]) =>
    addresses(`<form action="${action}" method="${method}">${inside}</form>`).length > 0;
  test(`by ${method}, a crawl sends searches and no other form`, () => {
    expect(SEARCHES.filter((form) => !isSent(form))).toEqual([]);
    expect(OTHERS.filter(isSent)).toEqual([]);
  });
}

test('a form is one form wherever it stands, unless a word tells two searches apart', () => {
  const inHeader = `<header><form>${box('Search', 'q')}</form></header>`;
  expect(addresses(inHeader, 'http://site.test/a?b=c')).toEqual(['http://site.test/#form:q']);
  const form = (kind, token) =>
    `<form action="/do" method="post"><input type="hidden" name="kind" value="${kind}">
     <input type="hidden" name="t" value="${token}">${WARDS}${press('Search')}</form>`;
  expect(addresses(form('permits', 'a81f') + form('permits', 'c07b') + form('fines', 'a81f'))).toEqual([
    'http://site.test/do?kind=permits#form:ward',
    'http://site.test/do?kind=fines#form:ward',
  ]);
});
