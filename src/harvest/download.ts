import { createHash } from 'node:crypto';
import { NonRetryableError } from '../model/errors.js';
import { header, type Reply } from '../model/http.js';

const ENDINGS: Record<string, string> = {
  'application/pdf': 'pdf',
  'text/csv': 'csv',
  'text/plain': 'txt',
  'image/jpeg': 'jpg',
  'image/png': 'png',
  'application/zip': 'zip',
  'application/json': 'json',
  'application/msword': 'doc',
  'application/vnd.ms-excel': 'xls',
};
const OF_A_SCRIPT = /^(php|aspx?|ashx|jsp|do|action|cgi|cfm|pl)$/;
const LOOKS_LIKE_HTML = /^(\uFEFF|\s|<!--.*?-->|<\?xml[^>]*>)*<(!doctype html|html|head|body|h1|script|meta|div|p)\b/is;
const RESERVED = /^(con|prn|aux|nul|com\d|lpt\d)$/;

function endingOf(reply: Reply): string {
  const named = /filename\*?=[^;]*?\.([a-z\d]{1,5})"?\s*(;|$)/i.exec(header(reply, 'content-disposition'))?.[1];
  const inPath = /\.([a-z\d]{1,5})$/i.exec(URL.parse(reply.url)?.pathname ?? '')?.[1]?.toLowerCase();
  const typed = ENDINGS[header(reply, 'content-type').split(';')[0]!.trim().toLowerCase()];
  return named?.toLowerCase() ?? typed ?? (inPath && !OF_A_SCRIPT.test(inPath) ? inPath : 'bin');
}

/** Gives the file's ending, or throws if the reply is not the file that was asked for, but an error page in its place. */
export function checkFile(reply: Reply, askedUrl = reply.url): string {
  const { url, status, body } = reply;
  if (status >= 300) throw new NonRetryableError(`${url} answered ${status}`);
  if (body.length === 0) throw new NonRetryableError(`${url} is empty`);
  const [ending, start] = [endingOf(reply), body.subarray(0, 1024).toString()];
  const isPdf = start.includes('%PDF-');
  const isAttached = /attachment/i.test(header(reply, 'content-disposition'));
  const wantsHtml =
    /\.html?$/i.test(URL.parse(askedUrl)?.pathname ?? '') || (isAttached && /^(html?|xls|doc)$/.test(ending));
  if (!isPdf && !wantsHtml && LOOKS_LIKE_HTML.test(start))
    throw new NonRetryableError(`${url} gave a web page, not a file`);
  if (ending === 'pdf' && !isPdf) throw new NonRetryableError(`${url} is not the PDF that it claims to be`);
  return isPdf ? 'pdf' : ending;
}

/** A name made from the record's key and nothing that the site says. A hash keeps apart keys that would be spelt alike. */
export function fileName(key: string, suffixes: string[], ending: string): string {
  const text = [
    ...(JSON.parse(key) as unknown[]).map((part) => (typeof part === 'string' ? part : JSON.stringify(part))),
    ...suffixes,
  ].join('_');
  const safe = Array.from(text.replace(/[^\p{L}\p{N}_-]+/gu, '_').replace(/^[_-]+/, ''))
    .slice(0, 50)
    .join('');
  const isFaithful = safe === text && /^[a-z\d-]+$/.test(text) && !RESERVED.test(text);
  const hash = createHash('sha256')
    .update(key + suffixes.join('\n'))
    .digest('hex')
    .slice(0, 10);
  return `${isFaithful ? safe : `${safe}.${hash}`.replace(/^\./, '')}.${ending}`;
}
