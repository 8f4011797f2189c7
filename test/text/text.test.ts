import { expect, test } from '@playwright/test';
import fc from 'fast-check';
import { NaiveBayes } from '../../src/text/bayes.js';
import { distance, Originals, simhash } from '../../src/text/simhash.js';
import { countTerms, dot, terms, unit } from '../../src/text/terms.js';
import { words } from '../../src/text/words.js';
import { prose } from '../frontier/support.js';

test('words are folded, and Chinese is segmented', () => {
  expect(words('Ｃafé-au-lait, 42! 北京的火山')).toEqual(['café', 'au', 'lait', '42', '北京', '的', '火山']);
});

test('terms leave out stop words and numbers, and join plurals to their singulars', () => {
  expect(terms('The 3 volcanoes, cities, houses, shoes and classes of a virus')).toEqual(
    terms('volcano city house shoe class virus'),
  );
  expect(terms('北京的火山')).toEqual(['北京', '火山']);
});

test('the cosine of two texts is symmetric, and from 0 to 1', () => {
  const vector = fc.lorem().map((text) => unit(countTerms(text)));
  const property = fc.property(vector, vector, (a, b) => {
    expect(dot(a, b)).toBeCloseTo(dot(b, a));
    expect(dot(a, b)).toBeGreaterThanOrEqual(0);
    expect(dot(a, b)).toBeLessThan(1.000001);
  });
  fc.assert(property, { seed: 1 });
});

test('a text with one more line is a near-duplicate, and one that shares half is not', () => {
  const originals = new Originals<number>();
  const texts = Array.from({ length: 100 }, (_, seed) => prose(String(seed), 400));
  expect(texts.map((text, at) => originals.match(at, simhash(text)!))).toEqual(texts.map(() => undefined));
  const found = texts.filter((text, at) => originals.match(-1, simhash(`${text} Printed on ${at} March.`)!) === at);
  expect(found.length).toBeGreaterThanOrEqual(98);
  const halves = texts.map((text, at) => `${text.slice(0, 1400)} ${prose(`other ${at}`, 200)}`);
  expect(halves.filter((text) => originals.match(-1, simhash(text)!) !== undefined)).toEqual([]);
});

test('a fingerprint ignores case and spacing, and a text without words has none', () => {
  expect(distance(simhash('One  two')!, simhash('one, TWO.')!)).toBe(0);
  expect(simhash(' … ')).toBeNull();
});

test('naive Bayes picks the class whose words a text has, and stays sane without any', () => {
  const classifier = new NaiveBayes(2);
  expect(classifier.classify(countTerms('lava'))).toEqual([0.5, 0.5]);
  classifier.train(0, countTerms('bread flour oven heat'));
  classifier.train(1, countTerms('lava crater ash heat'));
  expect(classifier.expect(countTerms('lava and ash'), [0, 1])).toBeGreaterThan(0.8);
  expect(classifier.expect(countTerms('heat, unknown'), [0, 1])).toBeCloseTo(0.5);
});
