import { parseHtml } from '../../src/dom/parse.js';
import { readFields } from '../../src/read/fields.js';
import { readRows } from '../../src/read/rows.js';
import { loadTemplate } from '../../src/template/load.js';

export const URL = 'http://127.0.0.1/a/b';

export async function setUp(html, results) {
  const template = await loadTemplate({ start: URL, results: { rows: 'tr', fields: { id: 'b' }, ...results } });
  const page = parseHtml(html, URL);
  return {
    results: template.results,
    root: { node: page.root },
    context: { page, settings: [], locale: 'en-US', timezone: 'UTC' },
  };
}

export async function readingsOf(html, written) {
  const { results, context } = await setUp(html, written);
  return readRows(results, context);
}

export async function rowsOf(html, written) {
  return (await readingsOf(html, written)).map(({ fields }) => fields);
}

export async function fieldsOf(html, fields) {
  const { results, root, context } = await setUp(html, { fields });
  return readFields(results.fields, root, context);
}
