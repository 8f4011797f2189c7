import { readForm, searchForms } from '../../src/draft/search-form.js';
import { matchVocabulary, readVocabulary } from '../../src/draft/vocabulary.js';
import { parseHtml } from '../../src/dom/parse.js';
import { expect, test } from '../support/harness.js';

for (const [file, text] of Object.entries({
  'lists.yaml': 'Zip: [01234, 02134]\nTown: [Deal]',
  'lines.txt': 'Zip: 01234, 02134\nTown: Deal',
  'columns.csv': 'Zip;Town\r\n01234;Deal\r\n02134;\r\n',
  'pairs.csv': 'label,value\nZip,01234\nZip,02134\nTown,Deal\n',
})) {
  test(`reads a vocabulary from ${file}`, ({ desk }) => {
    desk.write(file, text);
    expect(Object.fromEntries(readVocabulary(desk.path(file)))).toEqual({ Zip: ['01234', '02134'], Town: ['Deal'] });
  });
}

test('says what a vocabulary looks like', ({ desk }) => {
  desk.write('words.txt', 'Acme\nGlobex\n');
  expect(() => readVocabulary(desk.path('words.txt'))).toThrow(/words\.txt {2}no labels with values/);
});

test('matches labels and options loosely, and each label once', () => {
  const page = parseHtml(
    `<form><label>Name of the company <input name="a"></label><label>Agent name <input name="b"></label>
      <label>County <select name="c"><option>Any<option>North Devon<option>Kent</select></label><button>Search</button></form>`,
    'https://example.org/',
  );
  const vocabulary = new Map(
    Object.entries({ 'Firm | Company name': ['Acme'], Counties: ['kent', 'Nort Devon', 'Avon'], Colour: ['red'] }),
  );
  const { moves, unused } = matchVocabulary(vocabulary, readForm(page, searchForms(page)[0]).controls);
  expect(moves.flatMap(({ fields }) => fields)).toMatchObject([
    { key: 'Name of the company', value: ['Acme'] },
    { key: 'County', value: ['Kent', 'North Devon'], note: expect.stringContaining('no option is like Avon') },
  ]);
  expect(unused).toEqual(['Colour']);
});
