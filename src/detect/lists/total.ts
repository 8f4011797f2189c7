import type { Element } from 'domhandler';
import type { Region } from '../../read/date.js';
import { locateVisible } from '../../dom/locate.js';
import { textOf } from '../../dom/text.js';
import { readTotal } from '../../read/total.js';
import { ancestors, contains } from '../../dom/tree.js';
import type { Total } from '../../model/finding.js';
import type { Snapshot } from '../../model/snapshot.js';
import { namesFor } from '../../dom/selectors.js';
import { linesOf, type Line } from './lines.js';
import { escapeRegex, toField, type FieldMap } from './spec.js';

/** A page of results, and what is known of their number. */
export interface CountedPage {
  page: Snapshot;
  rows: Element[];
  /** Whether further pages follow, if that is known. */
  hasMore?: boolean;
}

const NUMBER = /\d+(?:[,.'\s]\d{3})*/g;
const COUNTED =
  /^(results?|records?|match(es|ing)?|hits?|items?|entr(y|ies)|rows?|documents?|treffer|ergebnis(se)?|eintr[aä]ge?|r[ée]sult\p{L}*|registros?|risultat[io]|wynik\p{L}*|[条條件个個项筆])/iu;
const SAYS_COUNT =
  /found|match|showing|displaying|total|returned|gefunden|trouv|encontrad|trovat|gevonden|共|找到|全|該当/i;
const NOT_RECORDS =
  /^\s*(pages?(?!\(s\) match| match| found)|seiten?|p[aá]ginas?|[页頁]|ページ|per\b|sec|ms\b|%|\p{L}+ (per|pro|par|por) |[条件]\/)/iu;
const LEADS =
  /(?:\b(found|total|results?|records?|matches|count|treffer|ergebnisse)|(共有?|总数|合计|全))\s*[:：]?\s*$/i;
const OUT_OF = /\b(out of|of|von|sur|de|di|van|z) (?:~ ?|about |approx\.? |approximately )?$/i;
const PAGE_OF = /(page|seite|p[aá]gina|strona)\s*:?\s*\d*\s*\S{1,3}\s*$/i;

/** A number, by the text around it. */
interface Figure {
  text: string;
  before: string;
  after: string;
}

interface Wording {
  regex: string;
  word: string;
}

/** "1,204 results": by the word after the number, without its plural ending. */
function byNoun({ text, before, after }: Figure, digits: string): Wording[] {
  const [, gap = '', noun = ''] = /^\+?(\s?)(\p{sc=Han}|\p{L}{3,})/u.exec(after) ?? [];
  const standsAlone = before === '' && after === gap + noun;
  const counts = COUNTED.test(noun) || SAYS_COUNT.test(text) || OUT_OF.test(before) || standsAlone;
  if (!noun || !counts || /^(bis|und|and|through|sur|von|next|prev|previous)$/.test(noun)) return [];
  const word = noun.replace(/(?<=ch|sh|ss|x)es$|ies$|(?<=nis)se$|(?<!s)s$/, '');
  return [{ word, regex: `${digits}\\+?${gap && ' '}${escapeRegex(word)}` }];
}

/** "Found: 1,204" and "Results (1,204)": by the word before it. */
function byLead({ text, before, after }: Figure, digits: string): Wording[] {
  const lead = LEADS.exec(before);
  if (lead) return [{ word: (lead[1] ?? lead[2])!, regex: escapeRegex(lead[0]) + digits }];
  const heading = before.endsWith('(') && after === ')' && /^(?:search )?(results|matches|records)\b/i.exec(text);
  return heading ? [{ word: heading[1]!, regex: `\\(${digits}\\)$` }] : [];
}

/** "1-10 of 1,204". A bare "1 of 121" counts pages, so the first number must be a span, or that of the rows shown. */
function byShare({ text, before }: Figure, digits: string, shown: number): Wording[] {
  const share = OUT_OF.exec(before);
  if (!share) return [];
  const word = /\p{L}{4,}/u.exec(text)?.[0] ?? share[1]!;
  const start = before.slice(0, share.index);
  const span = /\d( ?(?:[-–~]|to|bis|à|a) ?)[\d,.]+ $/.exec(start)?.[1];
  if (span) return [{ word, regex: `${escapeRegex(span.trimStart())}[\\d,.]+ ${escapeRegex(share[0])}${digits}` }];
  return shown > 2 && Number(/(\d+) (\p{L}+ )?$/u.exec(start)?.[1]) === shown
    ? [{ word, regex: escapeRegex(share[0]) + digits }]
    : [];
}

/** Patterns for each number in a text that may count results. */
function wordings(text: string, shown: number, locale: string): Wording[] {
  const group = new Intl.NumberFormat(locale).format(1_000_000).charAt(1);
  const digits = /\s/.test(group) ? String.raw`(\d+(?: \d{3})*)` : String.raw`([\d${group}]+)`;
  return [...text.matchAll(NUMBER)].flatMap(({ 0: number, index }) => {
    const figure = { text, before: text.slice(0, index), after: text.slice(index + number.length) };
    if (
      NOT_RECORDS.test(figure.after) ||
      PAGE_OF.test(figure.before) ||
      /每[页頁]\D{0,3}$|\d[-/.:]$/.test(figure.before)
    )
      return [];
    return [...byNoun(figure, digits), ...byLead(figure, digits), ...byShare(figure, digits, shown)];
  });
}

function locatorsFor({ element }: Line, { page, rows }: CountedPage, word: string): string[] {
  const boxes = [element, ...ancestors(element).slice(0, 2)].filter((box) => !rows[0] || !contains(box, rows[0]));
  const named = boxes.flatMap((box) => namesFor(box)).filter((name) => locateVisible(page, name).length <= 2);
  return [...named.slice(0, 1), `text=${word}`];
}

export function totalBy(spec: FieldMap, page: Snapshot, region: Region): Total | undefined {
  const total = readTotal(toField(spec), { node: page.root }, { ...region, page, settings: [] });
  return total && 'count' in total ? total : undefined;
}

function agrees({ count, precision }: Total, { rows, hasMore }: CountedPage): boolean {
  if (precision !== 'exact') return true;
  return hasMore ? count > rows.length : count >= rows.length;
}

/**
 * The field that reads how many results the site says there are. It must agree with the rows of every page given,
 * and must not read a count on a page of `without`, which have no results.
 */
export function findTotal(pages: CountedPage[], region: Region, without: Snapshot[] = []): FieldMap | undefined {
  const specs = new Map<string, FieldMap>();
  for (const counted of pages) {
    for (const line of linesOf(counted.page, counted.rows).filter(({ text, isLink }) => !isLink && /\d/.test(text))) {
      for (const { regex, word } of wordings(line.text, counted.rows.length, region.locale)) {
        for (const select of locatorsFor(line, counted, word)) specs.set(select + regex, { select, regex });
      }
    }
  }
  const scored = [...specs.values()].slice(0, 40).flatMap((spec) => {
    const totals = pages.map(({ page }) => totalBy(spec, page, region));
    if (totals.some((total, at) => total && !agrees(total, pages[at]!))) return [];
    if (without.some((page) => totalBy(spec, page, region)?.count)) return [];
    const read = totals.filter(Boolean).length;
    const proved = totals.filter((total, at) => total?.count === pages[at]!.rows.length).length;
    const said = pages.flatMap(({ page }) => locateVisible(page, spec.select!).slice(0, 1)).map((box) => textOf(box));
    const isPlain = said.some((text) => text.length < 200 && (SAYS_COUNT.test(text) || /result|record/i.test(text)));
    return read > 0 ? [{ spec, score: read + proved / 2 + Number(isPlain) / 4 }] : [];
  });
  return scored.sort((a, b) => b.score - a.score)[0]?.spec;
}
