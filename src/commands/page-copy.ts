// A stored page as a file that is safe to open.
import { escapeMarkup, inertAttributes, inertMarkup } from '../dom/inert-markup.js';
import { decodeHtml } from '../dom/parse.js';
import { descendants } from '../dom/tree.js';
import { header, type Reply } from '../model/http.js';
import type { Page } from '../model/page.js';
import { HIDDEN } from '../model/snapshot.js';
import { isWorkbook, readWorkbook } from '../tables/workbook.js';

/** The markup holds nothing that this would have to stop. It is a second line of defence. */
const POLICY = "default-src 'none'; style-src 'unsafe-inline'; form-action 'none'; base-uri 'none'";

const STYLE = `
body { font-family: system-ui, sans-serif; margin: 1rem; }
table { border-collapse: collapse; }
td, th { border: 1px solid #ccc; padding: 0.2em 0.5em; }
pre { white-space: pre-wrap; overflow-wrap: anywhere; }
[data-deepcrawl-href] { text-decoration: underline; }
[${HIDDEN}] { color: #888; }
body > [data-deepcrawl-note]:first-child { background: #ffe9a8; color: #000; padding: 0.6em; margin-bottom: 1rem; overflow-wrap: anywhere; }
`;

function fileText(file: Reply, encoding: string | undefined): string {
  if (!isWorkbook(file.body))
    return decodeHtml(file.body, encoding ? `text/plain; charset=${encoding}` : header(file, 'content-type'));
  const sheets = readWorkbook(file.body).map((sheet) => {
    const lines = Array.from(sheet.rows(), ({ cells }) => cells.join('\t'));
    return [sheet.name, ...lines].join('\n');
  });
  return sheets.join('\n\n');
}

/** The responses and files that rows were read from in place of the page's own markup. */
function dataTexts({ json, earlierJson = [], file, exported }: Page, encoding: string | undefined): string[] {
  const responses = [...earlierJson, ...(json === undefined ? [] : [json])];
  const files = [file, exported].flatMap((each) => (each?.body.length ? each : []));
  return [...responses.map((each) => JSON.stringify(each, null, 2)), ...files.map((each) => fileText(each, encoding))];
}

/** `encoding` is that of an exported file, if the template names one. */
export function pageCopy(page: Page, encoding?: string): string {
  const { dom, fetchedAt } = page;
  const elements = descendants(dom.root);
  const attributesOf = (name: string): string =>
    inertAttributes(elements.find((element) => element.name === name) ?? { attribs: {} });
  const note = `Fetched from ${dom.url} at ${fetchedAt}. This copy has no scripts, styles, images or live links.`;
  return [
    '<!doctype html>',
    `<html${attributesOf('html')}>`,
    '<head>',
    '<meta charset="utf-8">',
    `<meta http-equiv="Content-Security-Policy" content="${POLICY}">`,
    `<title>${escapeMarkup(`Copy of ${dom.url}`)}</title>`,
    `<style>${STYLE}</style>`,
    '</head>',
    `<body${attributesOf('body')}>`,
    `<div data-deepcrawl-note dir="ltr">${escapeMarkup(note)}</div>`,
    ...dataTexts(page, encoding).map((text) => `<pre>${escapeMarkup(text)}</pre>`),
    inertMarkup(dom.root),
    '</body>',
    '</html>',
    '',
  ].join('\n');
}
