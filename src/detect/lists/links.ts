import type { Element } from 'domhandler';
import { addressOf } from '../../dom/address.js';
import { cellsUnder, headersOf } from '../../dom/columns.js';
import { textOf } from '../../dom/text.js';
import { contains, descendants } from '../../dom/tree.js';
import { innerLocator } from './inner-locator.js';
import { withoutArrows } from './names.js';
import { partsOf } from './slots.js';
import { grouped, present, shareOf, variety, type FieldMap, type Sample } from './spec.js';

const MOST_LINKS = 12;
const FILE = /\.(pdf|docx?|xlsx?|csv|zip|rar|pptx?|txt|xml|jpe?g|png|mp[34])$/i;
const OPENS =
  /^(view|details?|more|show|open|info|read more|ansehen|anzeigen|détails?|voir|ver|detalles?|查看|详情|詳細)/i;
const ACTS =
  /(?<![a-z])(delete|remove|edit|add|cart|basket|buy|order|reserve|hold|vote|like|follow|subscribe|log-?out|sign-?out|cancel|apply|download|export|print)(?![a-z])|删除|下载/i;

/** A link that stands in the same place in the rows. */
export interface RowLink {
  /** Reads its address; none if only a click can tell where it leads. */
  spec?: FieldMap;
  /** Set if it is safe to follow, and leads to a page about the record. */
  detail?: string;
  isFile: boolean;
  weight: number;
}

/** A selector by the stretch of address that all the links start with, as in `a[href*="/item/"]`. */
function byAddress(links: Element[]): string[] {
  const stems = new Set(
    links.map(({ attribs }) => /^(?:https?:\/\/[^/]+)?([\w./-]*[/?])[^/]/.exec(attribs.href ?? '')?.[1]),
  );
  const [stem] = stems;
  return stems.size === 1 && stem && /[a-z]/i.test(stem) ? [`a[href*="${stem}"]`] : [];
}

function describe(samples: Sample[], targets: (Element | undefined)[], headed: boolean): RowLink[] {
  const links = present(targets);
  const addresses = present(targets.map((link, at) => link && addressOf(samples[at]!.page, link)));
  const urls = addresses.map((address) => new URL(address));
  const texts = links.map((link) => textOf(link));
  const isScripted = addresses.length === 0;
  if (urls.some(({ protocol }) => !protocol.startsWith('http'))) return [];
  if (isScripted ? variety(texts) < 0.8 && !OPENS.test(texts[0]!) : variety(addresses) < 0.8) return [];
  // Following a link must change nothing on the site.
  const acts = (text: string): boolean => ACTS.test(text);
  const isAction = shareOf(texts, acts) > 0.8 || shareOf(urls, (url) => acts(url.pathname + url.search)) > 0.8;
  const isFile = shareOf(urls, ({ pathname }) => FILE.test(pathname)) > 0.5;
  if (isAction && !isFile) return [];

  const { node: row, page } = samples[targets.indexOf(links[0])]!;
  const isRow = links[0] === row;
  const isAlone = samples.every(({ node }) => descendants(node).filter(({ name }) => name === 'a').length <= 1);
  const select = isRow ? undefined : innerLocator(samples, targets, isAlone ? ['a'] : headed ? byAddress(links) : []);
  if (!isRow && !select) return [];
  const isOnly = (header: string): boolean => {
    const cells = cellsUnder(row, header) ?? [];
    return cells.length === 1 && contains(cells[0]!, links[0]!) && page.$(cells[0]).find('[href]')[0] === links[0];
  };
  const column = headed ? headersOf(row).map(withoutArrows).find(isOnly) : undefined;
  const source = column ? { column } : select ? { select } : {};
  const isHere = urls.every(({ hostname }) => hostname === URL.parse(page.url)?.hostname);
  const isOwnPage = isScripted || variety(addresses.map((address) => address.replace(/#(?![/!]).*/, ''))) > 0.8;
  const coverage = links.length / samples.length;
  const wordiness = Math.min(texts.join('').length / texts.length, 30) * variety(texts);
  return [
    {
      spec: isScripted ? undefined : { ...source, attr: 'href' },
      detail: isHere && !isFile && isOwnPage && coverage === 1 ? (select ?? 'xpath=.') : undefined,
      isFile,
      weight:
        coverage *
        (isFile ? 0.3 : 1) *
        variety(isScripted ? [1] : addresses) ** 4 *
        (OPENS.test(texts[0]!) ? 50 : 20 + wordiness),
    },
  ];
}

/** The links that differ from row to row, the record's own first. */
export function linksOf(samples: Sample[], headed: boolean): RowLink[] {
  const links = samples.flatMap(({ node }, index) =>
    partsOf(node).flatMap(({ element, path }) => (element.name === 'a' ? [{ element, path, index }] : [])),
  );
  return [...grouped(links, ({ path }) => [path]).values()]
    .filter((found) => found.length >= samples.length / 4)
    .slice(0, MOST_LINKS)
    .flatMap((found) => {
      const byRow = new Map(found.map(({ index, element }) => [index, element]));
      return describe(
        samples,
        samples.map((_, at) => byRow.get(at)),
        headed,
      );
    })
    .map((link, at) => ({ ...link, weight: link.weight / (1 + at * 0.3) }))
    .sort((a, b) => b.weight - a.weight);
}
