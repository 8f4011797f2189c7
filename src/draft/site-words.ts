import { linesOf } from '../detect/lists/lines.js';
import { grouped } from '../detect/lists/spec.js';
import { textOf } from '../dom/text.js';
import type { Snapshot } from '../model/snapshot.js';
import { words } from '../text/words.js';

/** Words that every search page has, and that say nothing of its records. */
const OF_ANY_SITE = new Set(
  `search find results result home about contact help login sign page pages privacy terms policy copyright rights reserved
   enter type word words keyword keywords please click here with from this that your have will more next previous menu
   submit reset clear advanced query least characters must found match matches 搜索 查询 首页 关于 联系 我们 登录 请输入`.split(
    /\s+/,
  ),
);

/** The words that recur most in some texts, as a first guess at what a database holds. */
export function commonWords(texts: string[], most: number): string[] {
  const isTelling = (word: string): boolean =>
    !OF_ANY_SITE.has(word) && !/\d/.test(word) && word.length >= (/^\p{sc=Han}/u.test(word) ? 2 : 4);
  return [...grouped(texts, (text) => [...new Set(words(text))].filter(isTelling))]
    .sort(([, a], [, b]) => b.length - a.length)
    .slice(0, most)
    .map(([word]) => word);
}

/** Words to search for: the examples that a page gives, then its commonest but for the form's `labels`. */
export function siteWords(page: Snapshot, most: number, labels: string[]): string[] {
  const hints = page
    .$('[placeholder]')
    .toArray()
    .map(({ attribs }) => attribs.placeholder!);
  const examples = [...hints, textOf(page.root)].flatMap((text) =>
    [
      ...text.matchAll(
        /(?:\be\.g\.|\bexample|\bsuch as|\btry\b|\bz\. ?B\.|\bex\.|例如|如：)[\s:,："“']*([\p{L}]{2,})/giu,
      ),
    ].map(([, word]) => word!.toLowerCase()),
  );
  return [
    ...new Set([
      ...examples,
      ...commonWords(
        linesOf(page).map(({ text }) => text),
        most + labels.length,
      ).filter((word) => !labels.includes(word)),
    ]),
  ].slice(0, most);
}
