import { expect, test } from '@playwright/test';
import fc from 'fast-check';
import { findForms } from '../../src/detect/forms/forms.js';
import { mainText } from '../../src/detect/article/main-text.js';
import { findPager, isDisabled } from '../../src/detect/pagers/pager.js';
import { locate } from '../../src/dom/locate.js';
import { pageOf } from './pages.js';

const PIECES =
  `<form>|</form>|<table>|<tr>|<td colspan=2>|</table>|<div class=pager>|<div hidden>|</div>|<label for=a>|<label>|</label>
  |<input id=a>|<input type=hidden id=a>|<input type=radio name=r>|<input type=checkbox>|<select><option>All</select>|<fieldset>|<legend>
  |<button>|</button>|<a href=?page=2>|<a class='next x:y' title='"'>|</a>|<b>1</b>|2|Next|Search|»|to|<br>|<svg>|<iframe></iframe>|<pre>`.split(
    '|',
  );

test('tag soup gives consistent answers', () => {
  fc.assert(
    fc.property(fc.array(fc.constantFrom(...PIECES), { maxLength: 40, size: 'max' }), (pieces) => {
      const page = pageOf(pieces.join(' '));
      const fields = findForms(page).flatMap((form) => form.fields.map(({ element }) => element));
      expect(new Set(fields).size).toBe(fields.length);
      expect(mainText(page).text).not.toContain('<');
      const pager = findPager(page);
      if (!pager) return;
      expect(isDisabled(pager.element)).toBe(false);
      expect(locate(page, pager.locator).length, pager.locator).toBeGreaterThan(0);
    }),
    { seed: 7, numRuns: 1000 },
  );
});

test('deep nesting overflows no stack', () => {
  const page = pageOf(
    `${'<span>'.repeat(20_000)}<form>Name <input name=q></form><p>Deep text.</p><a href=?page=2>Next</a>`,
  );
  expect(findForms(page)[0].fields[0].label).toBe('Name');
  expect(findPager(page).text).toBe('Next');
  expect(mainText(page).text).toContain('Deep text.');
});
