import { textOf } from '../../dom/text.js';
import type { Snapshot } from '../../model/snapshot.js';

/** A notice has little else to say. On a longer page, its words count only in a heading. */
export const LONGEST_NOTICE = 600;

/** How sites say that they cannot answer just now. */
export const NOTICE_WORDS = new RegExp(
  [
    'maintenance|unavailable|try again|too many|rate limit|quota|busy|timed? ?out|overload',
    'session (has )?(expired|ended)|went wrong|(server|database|fatal|unexpected|internal|application) error|an error (has )?occurred',
    'wartung|nicht verfügbar|fehler (ist )?aufgetreten|indisponible|réessayer|une erreur|mantenimiento|no disponible|manutenção|manutenzione|onderhoud',
    '系统(维护|繁忙|错误|异常)|稍后再试|过于频繁|メンテナンス',
  ].join('|'),
  'i',
);

/** The words in which a page may be saying that the site cannot answer. A proper page can have them too. */
export function noticeIn(dom: Snapshot): string | undefined {
  const whole = textOf(dom.root);
  const headings = dom
    .$('title, h1, h2, [role=alert]')
    .toArray()
    .map((heading) => textOf(heading));
  return [...headings, ...(whole.length <= LONGEST_NOTICE ? [whole] : [])].find((text) => NOTICE_WORDS.test(text));
}

/** A page with such words and no way on is surely a notice. */
export function isBareNotice(dom: Snapshot): boolean {
  return dom.$('a[href], form').length === 0 && noticeIn(dom) !== undefined;
}
