import { mainText } from '../detect/article/main-text.js';
import { findForms } from '../detect/forms/forms.js';
import type { PageFinding } from '../model/finding.js';
import { mediaType } from '../model/http.js';
import type { Page } from '../model/page.js';
import { fieldContext, type ReadOptions } from './context.js';
import { identifyRow, type IdentifiedRow } from './identity.js';
import { forbidsLinks, linksOf } from './links.js';
import { markdownOf } from './markdown.js';
import { readRows } from './rows.js';

/** A page of a link crawl, read. */
export interface CrawledPage extends Pick<PageFinding, 'title' | 'text' | 'searchForms' | 'links'> {
  rows: IdentifiedRow[];
}

const NOTHING: CrawledPage = { title: null, text: null, searchForms: 0, links: [], rows: [] };

/** Control characters are all but absent from text, even in the wrong encoding, and about a tenth of any other data. */
function isBinary(text: string): boolean {
  const sample = text.slice(0, 2000);
  return (sample.match(/(?![\t\n\f\r\x80-\x9F])\p{Cc}/gu)?.length ?? 0) > Math.max(2, sample.length / 50);
}

export function readCrawledPage(page: Page, options: ReadOptions): CrawledPage {
  if (page.file) return NOTHING;
  const { dom, status, headers } = page;
  const { template } = options;
  const isMarkdown = template.crawl?.markdown && /html|^$/.test(mediaType(page));
  const main = mainText(dom, isMarkdown ? (content) => markdownOf(dom, content) : undefined);
  if (isBinary(main.text)) return NOTHING;
  const isFound = status < 400;
  const forbidsFollowing = [headers['x-robots-tag']].flat().some((directives) => forbidsLinks(directives));
  const rows = template.results && isFound ? readRows(template.results, fieldContext(page, options)) : [];
  return {
    ...main,
    searchForms: findForms(dom).filter(({ kind }) => kind === 'search').length,
    links: isFound && !forbidsFollowing ? linksOf(dom) : [],
    rows: rows.map((row) => identifyRow(row, dom, template)),
  };
}
