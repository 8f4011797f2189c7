import { createHash } from 'node:crypto';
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
const LOOKS_LIKE_HTML =
  /^(\uFEFF|\s|<!--.*?-->|<\?xml[^>]*>)*<(!doctype html|html|head|body|h1|script|meta|div|p|br|b)\b/is;
const RESERVED = /^(con|prn|aux|nul|com\d|lpt\d)$/;

export function endingInPath(url: string): string | undefined {
  return /\.([a-z\d]{1,5})$/i.exec(URL.parse(url)?.pathname ?? '')?.[1]?.toLowerCase();
}

/** What the reply's headers or address say that it is. */
export function claimedEnding(reply: Reply): string {
  const named = /filename\*?=[^;]*?\.([a-z\d]{1,5})"?\s*(;|$)/i.exec(header(reply, 'content-disposition'))?.[1];
  const inPath = endingInPath(reply.url);
  const typed = ENDINGS[header(reply, 'content-type').split(';')[0]!.trim().toLowerCase()];
  return named?.toLowerCase() ?? typed ?? (inPath && !OF_A_SCRIPT.test(inPath) ? inPath : 'bin');
}

const startOf = ({ body }: Reply): string => body.subarray(0, 1024).toString();

export const isPdf = (reply: Reply): boolean => startOf(reply).includes('%PDF-');

/** The ending that a downloaded file is saved under. */
export function fileEnding(reply: Reply): string {
  return isPdf(reply) ? 'pdf' : claimedEnding(reply);
}

/** Whether a web page came where the address promised a file. Old sites do send HTML as a Word or Excel file. */
export function isStrayPage(reply: Reply, askedUrl: string): boolean {
  const isAttached = /attachment/i.test(header(reply, 'content-disposition'));
  const isOfficeFile = isAttached && /^(html?|xls|doc)$/.test(claimedEnding(reply));
  const wantsHtml = isOfficeFile || /^html?$/.test(endingInPath(askedUrl) ?? '');
  return !wantsHtml && !isPdf(reply) && LOOKS_LIKE_HTML.test(startOf(reply));
}

/**
 * A name made from the record's key and nothing that the site says. A hash keeps apart keys that would be spelt alike,
 * and files that differ only in `identity`.
 */
export function fileName(key: string, suffixes: string[], ending: string, identity = ''): string {
  const text = [
    ...(JSON.parse(key) as unknown[]).map((part) => (typeof part === 'string' ? part : JSON.stringify(part))),
    ...suffixes,
  ].join('_');
  const safe = Array.from(text.replace(/[^\p{L}\p{N}_-]+/gu, '_').replace(/^[_-]+/, ''))
    .slice(0, 50)
    .join('');
  const isFaithful = safe === text && /^[a-z\d-]+$/.test(text) && !RESERVED.test(text);
  const hash = createHash('sha256')
    .update(key + suffixes.join('\n') + identity)
    .digest('hex')
    .slice(0, 10);
  return `${isFaithful ? safe : `${safe}.${hash}`.replace(/^\./, '')}.${ending}`;
}
