import { isUtf8 } from 'node:buffer';
import { isDecodable } from '../dom/parse.js';
import { header } from '../model/http.js';
import type { Page } from '../model/page.js';
import { signOfScript } from '../read/script-signs.js';
import { documentOf } from '../session/replies.js';

function hasUnknownEncoding(page: Page): boolean {
  const body = documentOf(page)?.body;
  return body !== undefined && !isUtf8(body) && !isDecodable(body, header(page, 'content-type'));
}

/** For a page that was read under `--engine http`: why it seems to need a browser, if it does. */
export function browserHint(page: Page): string | undefined {
  if (page.file || page.status >= 400) return undefined;
  const sign = hasUnknownEncoding(page) ? 'it is not UTF-8 and names no encoding' : signOfScript(page.dom);
  return sign && `${page.dom.url} seems to need a browser: ${sign}. Leave out --engine http to read it in one`;
}
