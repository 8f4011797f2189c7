import { isUtf8 } from 'node:buffer';
import { readFile, stat } from 'node:fs/promises';
import { pathToFileURL } from 'node:url';
import { getSystemErrorMap } from 'node:util';
import { declaredEncoding, decodeHtml, parseHtml } from '../dom/parse.js';
import { Halt, messageOf, UsageError } from '../model/halt.js';
import type { Snapshot } from '../model/snapshot.js';
import { reportPage, type PageReport } from './inspect-page.js';
import type { Visitor } from './visitor.js';

export type { FieldReport, FormReport, ListReport, PageReport } from './inspect-page.js';

export interface InspectOptions {
  signal?: AbortSignal;
}

/** An input that could not be read: it is `invalid`, the site `blocked` it, or the attempt `failed`. */
export interface InspectFailure {
  error: string;
  status: 'invalid' | 'blocked' | 'failed';
}

export type Inspection = { input: string } & (PageReport | InspectFailure);

const MOST_MEGABYTES = 50;
const SNIFFED_CHARACTERS = 1024;

function explainFileError(error: NodeJS.ErrnoException, path: string): never {
  const reason = getSystemErrorMap().get(error.errno ?? 0)?.[1] ?? error.message;
  const isHostLike =
    error.code === 'ENOENT' && /^(?:localhost|[\w-]+(?:\.[\w-]+)+)(?<!\.html?)(?::\d+)?(?:\/|$)/.test(path);
  throw new UsageError(isHostLike ? `${reason}. An address begins with https:// or http://` : reason);
}

async function readSavedPage(path: string): Promise<Snapshot> {
  const file = await stat(path).catch((error) => explainFileError(error, path));
  if (!file.isFile()) throw new UsageError('not a regular file');
  if (file.size > MOST_MEGABYTES * 1e6) throw new UsageError(`larger than the limit of ${MOST_MEGABYTES} MB`);
  const bytes = await readFile(path).catch((error) => explainFileError(error, path));
  const html = decodeHtml(bytes);
  const start = html.slice(0, SNIFFED_CHARACTERS);
  const isBinary = start.startsWith('%PDF-') || (start.includes('\0') && !start.trimStart().startsWith('<'));
  if (isBinary) throw new UsageError('not an HTML file');
  if (/^MIME-Version:/im.test(start) && !start.trimStart().startsWith('<'))
    throw new UsageError('not an HTML file, but a web archive (MHTML). Save the page as "HTML only"');
  const page = parseHtml(html, pathToFileURL(path).href);
  if (isUtf8(bytes) || declaredEncoding(bytes)) return page;
  // A browser also heeds a tag that comes after the first kilobyte.
  const lateTags = page.$('meta[charset], meta[http-equiv]').toArray();
  const label = lateTags
    .map(({ attribs }) => (attribs.charset ? `charset=${attribs.charset}` : attribs.content))
    .join(';');
  if (declaredEncoding(bytes, label)) return parseHtml(decodeHtml(bytes, label), page.url);
  throw new UsageError('not UTF-8, and it names no encoding. Put a tag such as <meta charset="gbk"> at its start');
}

/** Opens live pages. Addresses of one site in a row share a browser, and so its robots.txt and its pace. */
class LivePages {
  #open?: { origin: string; visitor: Visitor };

  constructor(private readonly signal?: AbortSignal) {}

  async read(address: string): Promise<Snapshot> {
    const url = URL.parse(address);
    if (!url || !/^https?:$/.test(url.protocol)) throw new UsageError('not an http or https address');
    if (this.#open?.origin !== url.origin) await this.close();
    // Loaded here, so that reading files does not pay for the browser's modules.
    const { Visitor } = await import('./visitor.js');
    this.#open ??= { origin: url.origin, visitor: await Visitor.at(url.href, { timeout: '60s', signal: this.signal }) };
    this.#open.visitor.start = url.href;
    return this.#open.visitor.arrive();
  }

  async close(): Promise<void> {
    const open = this.#open;
    this.#open = undefined;
    await open?.visitor.close();
  }
}

function failureOf(error: unknown): InspectFailure {
  const isBlocked = error instanceof Halt && error.status === 'blocked';
  return {
    error: messageOf(error),
    status: isBlocked ? 'blocked' : error instanceof UsageError ? 'invalid' : 'failed',
  };
}

/**
 * What detection makes of each address or saved file, in order. Nothing is submitted, and a file runs no script and
 * requests nothing. An input that cannot be read gives a failure, and the rest go on.
 */
export async function* inspect(inputs: string[], { signal }: InspectOptions = {}): AsyncGenerator<Inspection> {
  const live = new LivePages(signal);
  try {
    for (const input of inputs) {
      const reading = /^[a-z][a-z\d+.-]+:\/\//i.test(input) ? live.read(input) : readSavedPage(input);
      const outcome = await reading.then(reportPage).catch(failureOf);
      signal?.throwIfAborted();
      yield { input, ...outcome };
    }
  } finally {
    await live.close();
  }
}
