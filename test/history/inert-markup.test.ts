import { expect, test } from '@playwright/test';
import { Document } from 'domhandler';
import fc from 'fast-check';
import { inertMarkup } from '../../src/dom/inert-markup.js';
import { parseTree } from '../../src/dom/parse.js';
import { appendJson } from '../../src/dom/stored-page.js';
import { descendants } from '../../src/dom/tree.js';

const ACTIVE = ['script', 'style', 'meta', 'link', 'base', 'iframe', 'object', 'embed', 'svg', 'math', 'video', 'xmp'];
const NAMES = [...ACTIVE, 'p', 'a', 'img', 'form', 'table', 'td', 'select', 'textarea', 'noscript', 'x-y', 'x-y src=a'];
const ATTRIBUTES = ['src', 'href', 'style', 'onload', 'srcset', 'background', 'class', 'data-a', 'data-a src', 'title'];
const text = fc.constantFrom('a', '"><img src=a>', '</textarea><script>a</script>', '<!--', '&lt;link href=a>');

test('whatever tree a script has built, its markup parses to nothing that acts', () => {
  const { node } = fc.letrec((tie) => ({
    node: fc.oneof(
      { maxDepth: 5 },
      text,
      fc.tuple(
        fc.constantFrom(...NAMES),
        fc.dictionary(fc.constantFrom(...ATTRIBUTES), text),
        fc.array(tie('node'), { maxLength: 4 }),
      ),
    ),
  }));
  const property = fc.property(node, (tree) => {
    const root = new Document([]);
    appendJson(root, tree);
    const elements = descendants(parseTree(inertMarkup(root)));
    expect(elements.map(({ name }) => name).filter((name) => ACTIVE.includes(name))).toEqual([]);
    const attributes = elements.flatMap(({ attribs }) => Object.keys(attribs));
    expect(attributes.filter((name) => !/^(class|title|data-a|data-deepcrawl-(src|href))$/.test(name))).toEqual([]);
  });
  fc.assert(property, { seed: 1, numRuns: 300 });
});

test('text, structure and what selectors go by are kept', () => {
  const page =
    '<my-card id="a" class="b" data-c="d" style="e"><a href="/f">1 &lt; 2</a><svg><text>g</text></svg></my-card>';
  expect(inertMarkup(parseTree(page))).toBe(
    '<my-card id="a" class="b" data-c="d"><a data-deepcrawl-href="/f">1 &#60; 2</a>g</my-card>',
  );
});
