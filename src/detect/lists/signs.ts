import type { Element } from 'domhandler';
import { dialogShowing, locateVisible } from '../../dom/locate.js';
import type { Snapshot } from '../../model/snapshot.js';
import { linesOf } from './lines.js';
import { escapeRegex } from './spec.js';

const LONGEST_SIGN = 60;
const MOST_OWN_MESSAGES = 5;
const NOTHING_FOUND = new RegExp(
  [
    String.raw`\bno\b.{0,40}\b(results?|records?|match\w*|found|data|items?|entries|hits?|rows?|available)\b`,
    String.raw`\bnothing\b|\bnone found|(not|n't) (find|locate|match|return)|not found|(found|returned|matched) no\b|\bno such\b`,
    String.raw`\bkeine?n? .{0,30}(treffer|ergebnis|gefunden|daten|eintr)|nichts gefunden|\baucune?\b|pas de résultat`,
    String.raw`no se (han? )?encontr|sin resultados|no hay|ning[uú]n|nessun|nenhum|sem resultados|\bgeen\b|brak wynik`,
    String.raw`не найден|ничего|暂无|没有.{0,12}(数据|记录|结果|找到|信息)|未(找到|查询到|搜索到)|无.{0,6}(数据|记录|结果)|查無|沒有`,
    String.raw`見つかりません|ありません|없습니다`,
  ].join('|'),
  'i',
);
const TOO_WIDE =
  /too many|(match(ed|es)|return(ed|s)) more than|add (more )?criteria|too (broad|wide|general)|(narrow|refine|restrict) (down )?(your|the) (search|query|criteria)|zu viele|trop de|demasiados|troppi|结果过多|缩小.{0,4}范围|多すぎ/i;
const CAP = new RegExp(
  String.raw`(?:\bfirst|\btop|limited to|limit of|maximum of|max(?:imum|\.)?|at most|up to|truncated (?:to|at)|capped at|ersten|maximal|höchstens|primer[oa]s|primi|primeiros|limité à|最多\D{0,4}|显示前|上位|先頭|最大)\s*(?:the )?(\d[\d,.]*\d)|(\d[\d,.]*\d) premi`,
  'i',
);
const ABOUT_RESULTS =
  /result|record|match|row|item|entries|show|display|return|list|treffer|ergebnis|angezeigt|résultat|affich|muestr|mostr|risultat|[条件]/i;
const ABOUT_ELSE =
  /^\s*(char|letter|word|digit|day|month|year|per|kb|mb|%|zeichen|tage|jours|días|[天字日])|per page|pro seite|par page|每页/i;
const FINISHED =
  /^(search (is )?(finished|complete|done)|(die )?suche (ist )?(fertig|abgeschlossen|beendet)|(la )?recherche (est )?terminée|搜索完成)/i;
const FORM_ERROR =
  /\b(please|must|required|invalid|at least|at most|too short|cannot|exceed\w*|(enter|type|select|choose|pick|specify|provide|give|fill in) (a|an|one|two|both|some|your))\b|bitte|ungültig|mindestens|veuillez|obligatoire|por favor|debe|introduzca|inserisci|请(选择|输入|填写)|不能|必填|入力して|選択して/i;

export const shows = (page: Snapshot, sign: string): boolean =>
  locateVisible(page, sign).length > 0 || dialogShowing(page, sign) !== undefined;

/** What a page says outside its rows and links, dialogs first. */
export function messagesOf(page: Snapshot, rows: Element[] = []): string[] {
  const lines = linesOf(page, rows).filter(({ isLink, element }) => !isLink && element.name !== 'label');
  return [...page.dialogs, ...lines.map(({ text }) => text)];
}

/** The part of a message that will be the same for another query. */
function signFor(message: string, pattern: RegExp | undefined, typed: string[]): string {
  const echoes = typed.filter((text) => text.length > 1).map(escapeRegex);
  const parts = message
    .split(new RegExp([...echoes, String.raw`\d[\d,./-]*|[.!?](?:\s|$)|[。！“”"«»]`].join('|'), 'i'))
    .map((part) => part.replace(/^[^\p{L}]+|[^\p{L}]+$/gu, ''));
  const part = parts.find((each) => pattern?.test(each)) ?? parts.toSorted((a, b) => b.length - a.length)[0]!;
  return `text=${part.length > LONGEST_SIGN ? part.slice(0, LONGEST_SIGN).replace(/ \S*$/, '') : part}`;
}

/** A sign that `page` shows, in words that fit `pattern`, and that none of `others` shows. */
function findSign(
  page: Snapshot,
  pattern: RegExp,
  others: Snapshot[],
  typed: string[],
  rows: Element[] = [],
): string | undefined {
  return messagesOf(page, rows)
    .filter((message) => pattern.test(message))
    .map((message) => signFor(message, pattern, typed))
    .find((sign) => sign.length > 6 && shows(page, sign) && !others.some((other) => shows(other, sign)));
}

/** The "nothing found" sign of a page. `others` have results; `typed` is what the page may echo. */
export function findEmptySign(
  page: Snapshot,
  others: Snapshot[] = [],
  typed: string[] = [],
  rows: Element[] = [],
): string | undefined {
  return findSign(page, NOTHING_FOUND, others, typed, rows);
}

/** The sign of a table of results that has its headers and no rows, if `page` shows one. */
export function findBareTable(page: Snapshot, rows = 'table:has(th + th) > tbody > tr'): string | undefined {
  const sign = rows.replace(/ > tbody > tr$/, ':not(:has(td))');
  return sign !== rows && shows(page, sign) ? sign : undefined;
}

/** The sign of a complaint about the form, which the pages of `others` do not make. */
export function findRejectedSign(
  page: Snapshot,
  others: Snapshot[],
  typed: string[] = [],
  rows: Element[] = [],
): string | undefined {
  return findSign(page, FORM_ERROR, others, typed, rows);
}

/** The sign that the site cut or refused a query as too wide. */
export function findCappedSign(page: Snapshot, others: Snapshot[], typed: string[] = []): string | undefined {
  return findSign(page, TOO_WIDE, others, typed);
}

/** The sign that results which trickle in have all come, if every page of results shows it and `start` does not. */
export function findReadySign([first, ...rest]: Snapshot[], start: Snapshot): string | undefined {
  const said = messagesOf(first!).flatMap((message) => FINISHED.exec(message)?.[0] ?? []);
  return said
    .map((words) => `text=${words}`)
    .find((sign) => !shows(start, sign) && rest.every((page) => shows(page, sign)));
}

/** For a site in any language: the message that only this page has, or of many, the one that echoes the query. */
export function findOwnSign(page: Snapshot, others: Snapshot[], typed: string[]): string | undefined {
  const known = new Set(others.flatMap((other) => messagesOf(other)));
  const own = messagesOf(page).filter((message) => !known.has(message));
  return (own.length > MOST_OWN_MESSAGES ? own.filter((message) => typed.some((text) => message.includes(text))) : own)
    .map((message) => signFor(message, undefined, typed))
    .find((sign) => sign.length > 8 && shows(page, sign) && !others.some((other) => shows(other, sign)));
}

/** The most rows that a page says the site gives for one query, as in "only the first 200 are shown". */
export function findCap(page: Snapshot, rows: Element[]): number | undefined {
  for (const message of messagesOf(page, rows)) {
    const match = CAP.exec(message);
    if (!match || !ABOUT_RESULTS.test(message) || ABOUT_ELSE.test(message.slice(match.index + match[0].length)))
      continue;
    const cap = Number((match[1] ?? match[2])!.replace(/\D/g, ''));
    // "First 1 2 3 Last" is a pager.
    if (cap >= Math.max(rows.length, 10) && !/^\s+\d/.test(message.slice(match.index + match[0].length))) return cap;
  }
  return undefined;
}
