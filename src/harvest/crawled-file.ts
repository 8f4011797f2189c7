// The text of the files that a crawl comes to.
import { normalizeEncoding } from '@exodus/bytes/encoding.js';
import { DocumentError, documentText } from '../documents/text.js';
import { charsetIn } from '../dom/parse.js';
import { MEGABYTE, MOST_PAGE_BYTES } from '../gate/transport.js';
import { header, mediaType, type Reply } from '../model/http.js';
import type { TaskScope } from './scope.js';

type Head = Omit<Reply, 'body'>;

const READ_TYPES = /^(?:application\/(?:x-)?pdf|text\/(?:plain|(?:x-)?markdown))$/;
/** Servers give these to any file that is to be saved. */
const VAGUE_TYPES = /octet-stream|download$/;
const READ_NAMES = /\.(?:pdf|txt|md)(?:$|["';&])/i;

function isDocument(head: Head): boolean {
  if (head.status !== 200) return false;
  const { pathname, search } = new URL(head.url);
  const names = [pathname, search, header(head, 'content-disposition')];
  const type = mediaType(head);
  return READ_TYPES.test(type) || (VAGUE_TYPES.test(type) && names.some((name) => READ_NAMES.test(name)));
}

/** Whether a file is fetched for its text. */
export function hasText(head: Head): boolean {
  return isDocument(head) && Number(header(head, 'content-length')) <= MOST_PAGE_BYTES;
}

/** Null for a file of another kind. A document that gives no text has a warning, since its record looks like any other. */
export async function fileText({ outbox, context }: TaskScope, file: Reply): Promise<string | null> {
  if (!isDocument(file)) return null;
  const warn = (problem: string): null => {
    outbox.warnings.push(`${file.url} has no text in its record: it ${problem}`);
    return null;
  };
  if (!hasText(file)) return warn(`is over ${MOST_PAGE_BYTES / MEGABYTE} MB`);
  try {
    const encoding = normalizeEncoding(charsetIn(header(file, 'content-type')) ?? '') ?? undefined;
    return (await documentText(file.body, { encoding, signal: context.signal })) ?? warn('is empty, or a scan');
  } catch (error) {
    if (!(error instanceof DocumentError)) throw error;
    return warn(error.message);
  }
}
