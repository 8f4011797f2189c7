import { Readable, pipeline, type Transform } from 'node:stream';
import { createBrotliDecompress, createInflate, createInflateRaw, createUnzip } from 'node:zlib';
import type { HeaderMap } from '../model/http.js';

/** More than this many codings on one reply is an attempt to use up memory. */
const MOST_CODINGS = 5;

const through = (source: Readable, decoder: Transform): Readable => pipeline(source, decoder, () => undefined);

/** Whether data begins as RFC 1950 says. Many servers send `deflate` without that header, and browsers take both. */
const hasZlibHeader = (start: Buffer): boolean =>
  start.length >= 2 && (start[0]! & 0x0f) === 8 && start.readUInt16BE(0) % 31 === 0;

async function* inflated(source: Readable): AsyncGenerator<Buffer> {
  const chunks = source[Symbol.asyncIterator]() as AsyncIterableIterator<Buffer>;
  let start = Buffer.alloc(0);
  while (start.length < 2) {
    const next = await chunks.next();
    if (next.done) break;
    start = Buffer.concat([start, next.value]);
  }
  async function* whole(): AsyncGenerator<Buffer> {
    yield start;
    yield* chunks;
  }
  if (start.length > 0)
    yield* through(Readable.from(whole()), hasZlibHeader(start) ? createInflate() : createInflateRaw());
}

const DECODERS = new Map<string, (source: Readable) => Readable>([
  ['gzip', (source) => through(source, createUnzip())],
  ['x-gzip', (source) => through(source, createUnzip())],
  ['deflate', (source) => Readable.from(inflated(source))],
  ['br', (source) => through(source, createBrotliDecompress())],
]);

/** A body with its content codings undone. As in a browser, a name that is no coding, such as "utf-8", changes nothing. */
export function decoded(body: Readable, headers: HeaderMap): Readable {
  const codings: string[] =
    [headers['content-encoding'] ?? []]
      .flat()
      .join()
      .toLowerCase()
      .match(/[^\s,]+/g) ?? [];
  if (codings.includes('zstd')) throw new Error('it came in the coding zstd, which was not asked for');
  if (codings.length > MOST_CODINGS) throw new Error(`it came in over ${MOST_CODINGS} content codings`);
  return codings.reduceRight<Readable>((source, coding) => DECODERS.get(coding)?.(source) ?? source, body);
}
