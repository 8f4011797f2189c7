// PDFium shows what it can of a damaged file and says nothing, so lost text would pass for a blank page.
import { constants, inflateRawSync } from 'node:zlib';
import { MEGABYTE } from './limits.js';

const ZLIB_HEADER_BYTES = 2;
const LONGEST_DICTIONARY = 1024;
const IS_DEFLATED = /\/Filter\s*(\[\s*)?\/FlateDecode/;

const asBuffer = (bytes: Uint8Array): Buffer => Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);

export function hasEndMark(bytes: Uint8Array): boolean {
  return asBuffer(bytes).subarray(-2048).includes('%%EOF');
}

/** The checksum is not looked at, as some writers of sound files get it wrong. */
function isBroken(stream: Buffer): boolean {
  try {
    const options = { finishFlush: constants.Z_SYNC_FLUSH, maxOutputLength: MEGABYTE };
    inflateRawSync(stream.subarray(ZLIB_HEADER_BYTES), options);
    return false;
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === 'Z_DATA_ERROR';
  }
}

/** Whether a compressed stream of a file that is not encrypted cannot be unpacked. */
export function hasBrokenStream(bytes: Uint8Array): boolean {
  const file = asBuffer(bytes);
  let from = 0;
  for (;;) {
    const keyword = file.indexOf('stream', from);
    const end = file.indexOf('endstream', keyword);
    if (keyword < 0 || end < 0) return false;
    const before = file.toString('latin1', Math.max(from, keyword - LONGEST_DICTIONARY), keyword);
    const lineEnd = /^\r?\n/.exec(file.toString('latin1', keyword + 'stream'.length, keyword + 'stream\r\n'.length));
    const start = keyword + 'stream'.length + (lineEnd?.[0].length ?? 0);
    const dictionary = before.split(' obj').at(-1)!;
    if (lineEnd && IS_DEFLATED.test(dictionary) && isBroken(file.subarray(start, end))) return true;
    from = lineEnd ? end + 'endstream'.length : start;
  }
}
