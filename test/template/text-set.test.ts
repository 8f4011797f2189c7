import { expect, test } from '@playwright/test';
import fc from 'fast-check';
import { TextSet } from '../../src/tables/text-set.js';

test('a TextSet holds what a Set would, in the same order', () => {
  const text = fc.oneof(fc.string({ maxLength: 2 }), fc.string({ unit: 'binary', maxLength: 200 }));
  const holdsTheSame = (texts) => {
    const packed = new TextSet();
    const plain = new Set();
    const answers = texts.map((each) => {
      const agrees = packed.has(each) === plain.has(each);
      packed.add(each);
      plain.add(each);
      return agrees;
    });
    expect(answers).not.toContain(false);
    expect(Array.from({ length: packed.size }, (_, at) => packed.at(at))).toEqual([...plain]);
  };
  fc.assert(fc.property(fc.array(text, { maxLength: 600, size: 'max' }), holdsTheSame), { seed: 1, numRuns: 20 });
});
