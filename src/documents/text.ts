import { readFile, stat } from 'node:fs/promises';
import { legacyHookDecode } from '@exodus/bytes/encoding.js';
import PQueue from 'p-queue';
import { DOCUMENT_LIMITS, DocumentError, MEGABYTE, tooMuchText, type DocumentLimits } from './limits.js';
import { pdfText } from './pdf-thread.js';

export { DocumentError } from './limits.js';

export interface DocumentOptions extends Partial<DocumentLimits> {
  /** Of a text file with no byte-order mark. Default: UTF-8. */
  encoding?: string;
  signal?: AbortSignal;
}

/** How JPEG, PNG, GIF and TIFF files begin, in hexadecimal. */
const PICTURE = /^(ffd8ff|89504e47|474946383[79]61|49492a00|4d4d002a)/;

/** One document at a time, so that the limit of memory holds for the whole process. */
const queue = new PQueue({ concurrency: 1 });

async function bytesOf(document: string | Uint8Array, { megabytes }: DocumentLimits): Promise<Uint8Array> {
  const size = typeof document === 'string' ? (await stat(document)).size : document.length;
  const most = Math.floor(megabytes / 3);
  if (size > most * MEGABYTE) throw new DocumentError(`is larger than ${most} MB, the most that is read for its text`);
  return typeof document === 'string' ? readFile(document) : document;
}

function plainText(bytes: Uint8Array, encoding: string, limits: DocumentLimits): string {
  const text = legacyHookDecode(bytes, encoding);
  if (text.includes('\0')) throw new DocumentError('is neither a PDF nor a text file');
  if (text.includes('\uFFFD')) throw new DocumentError(`is not ${encoding.toUpperCase()} text`);
  if (text.length > limits.characters) throw tooMuchText(limits);
  return text;
}

/**
 * The trimmed text of a PDF or a text file, given as a path or as bytes. It is null if there is none, as in a scan.
 * Throws a `DocumentError` for a file that is damaged, locked, of another kind, or past a limit.
 */
export function documentText(document: string | Uint8Array, options: DocumentOptions = {}): Promise<string | null> {
  const { encoding = 'utf-8', signal, ...given } = options;
  const limits = { ...DOCUMENT_LIMITS, ...given };
  return queue.add(async () => {
    signal?.throwIfAborted();
    const bytes = await bytesOf(document, limits);
    const start = Buffer.from(bytes.subarray(0, 1024));
    if (PICTURE.test(start.toString('hex', 0, 8))) return null;
    const text = start.includes('%PDF-') ? await pdfText(bytes, limits, signal) : plainText(bytes, encoding, limits);
    return text.replace(/\r\n?/g, '\n').trim() || null;
  });
}
