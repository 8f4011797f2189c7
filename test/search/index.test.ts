import { expect, test } from '@playwright/test';
import fc from 'fast-check';
import { UsageError } from '../../src/model/halt.js';
import { relatedTerms, respell } from '../../src/store/search-hints.js';
import { SearchIndex } from '../../src/store/search-index.js';
import { parseQuery } from '../../src/store/search-query.js';

const RECORDS = [
  { name: 'Etna', text: 'A volcano in Sicily. Its eruptions pour lava.' },
  { name: 'Hekla', text: 'A volcano in Iceland, with fields of lava.' },
  { name: 'Geysir', text: 'A hot spring in Iceland.' },
  { name: 'Spring', text: 'The season is hot in a café.', permit: 'BP-2024-0012', fees: [{ paid: 1250 }] },
  { name: '长白山', text: '长白山是吉林省的一座火山，山顶有天池。' },
  { name: '火锅', text: '四川的火锅和山药很有名。' },
];
const index = new SearchIndex(':memory:', '1', () => RECORDS.map((fields) => ({ fields, rank: null })));
const hits = (query: string) => index.find(parseQuery(query).match, 10);
const names = (query: string) => hits(query).map(({ fields }) => fields.name as string);

test('plain words are alternatives, and the record with most of them is first', () => {
  expect(names('the volcanoes of Iceland')[0]).toBe('Hekla');
  expect(names('the volcanoes of Iceland').sort()).toEqual(['Etna', 'Geysir', 'Hekla']);
  expect(names('spring')).toEqual(['Spring', 'Geysir']);
});

for (const [query, expected] of Object.entries({
  '"hot spring"': ['Geysir'],
  '“hot spring” volcano': ['Geysir'],
  'volcano AND Iceland': ['Hekla'],
  'volcano NOT Iceland': ['Etna'],
  'volcano AND NOT Iceland': ['Etna'],
  'Sicily OR season': ['Etna', 'Spring'],
  '(Sicily OR spring) AND (lava OR Iceland)': ['Etna', 'Geysir'],
  'sici*': ['Etna'],
  erupting: ['Etna'],
  CAFE: ['Spring'],
  'BP-2024-0012': ['Spring'],
  'BP-2024-0013': [],
  '1250': ['Spring'],
  火山: ['长白山'],
  '"山顶有天池"': ['长白山'],
  '吉林省有什么湖？': ['长白山'],
  '火 NOT 火山': ['火锅'],
})) {
  test(`finds ${query}`, () => expect(names(query).sort()).toEqual(expected));
}

test('a snippet is the record’s own text with the matches marked', () => {
  const marked = (query: string) =>
    hits(query)[0]!
      .snippet.map(({ text, matches }) => (matches ? `[${text}]` : text))
      .join('');
  expect(marked('eruption')).toBe('A volcano in Sicily. Its [eruptions] pour lava.');
  expect(marked('火山')).toBe('长白山是吉林省的一座[火山]，山顶有天池。');
});

test('stray quotes, brackets and operators are left out with a note', () => {
  for (const query of ['"Sicily', 'Sicily)', '(Sicily', 'AND Sicily', 'Sicily OR', 'Sicily NOT']) {
    expect(names(query)).toEqual(['Etna']);
    expect(parseQuery(query).notes).toEqual([expect.stringContaining('left out')]);
  }
  expect(() => parseQuery('NOT lava')).toThrow('NOT needs something before it');
  expect(() => parseQuery('" ?')).toThrow('no word to search for');
});

test('any query is either answered or refused as a usage error', () => {
  const piece = fc.constantFrom(
    'lava',
    '火山',
    ' ',
    ' AND ',
    ' OR ',
    ' NOT ',
    'NEAR',
    'title:',
    ...'"()*^-{}\',\0'.split(''),
  );
  const property = fc.property(fc.array(piece, { maxLength: 14 }), (pieces) => {
    try {
      hits(pieces.join(''));
    } catch (error) {
      expect(error).toBeInstanceOf(UsageError);
    }
  });
  fc.assert(property, { seed: 1, numRuns: 2000 });
});

test('offers a spelling and related terms', () => {
  expect(respell(index, 'volcnao AND "icelnd"')).toBe('volcano AND "iceland"');
  expect(respell(index, 'volcanoes xylophone')).toBeNull();
  expect(relatedTerms(index, 'volcano', hits('volcano'))).toEqual(['lava']);
});

test('PageRank settles a tie, but does not outweigh a better match', () => {
  const linked = new SearchIndex(':memory:', '1', () => [
    ...RECORDS.map((fields) => ({ fields, rank: 1 })),
    { fields: { name: 'Obscure', text: 'tuff pumice' }, rank: 0.2 },
    { fields: { name: 'Popular', text: 'tuff basalt' }, rank: 50 },
  ]);
  expect(linked.find('tuff', 1)[0]!.fields.name).toBe('Popular');
  expect(linked.find('tuff OR pumice', 1)[0]!.fields.name).toBe('Obscure');
});
