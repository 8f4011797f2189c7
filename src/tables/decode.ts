import { TextDecoder, getBOMEncoding } from '@exodus/bytes/encoding.js';
import { TableError, countLineEnds } from './table.js';
import { isOldWorkbook, isWorkbook } from './workbook.js';

export class EncodingError extends TableError {}

function decoderFor(start: Uint8Array, encoding: string): InstanceType<typeof TextDecoder> {
  if (isWorkbook(start)) throw new TableError('this is a workbook or another zip file, and text is needed here');
  if (isOldWorkbook(start))
    throw new TableError('this is an .xls workbook, or one with a password. Save it as .xlsx with none, or as CSV');
  return new TextDecoder(getBOMEncoding(start) ?? encoding);
}

/** Each block but the last ends with a line, and the last holds the last line that is not blank. */
function* blocksOf(chunks: Iterable<Uint8Array>, encoding: string): Generator<string> {
  let decoder: InstanceType<typeof TextDecoder> | undefined;
  let rest = '';
  for (const chunk of chunks) {
    decoder ??= decoderFor(chunk, encoding);
    const text = decoder.decode(chunk, { stream: true });
    const filled = text.trimEnd();
    const cut = Math.max(filled.lastIndexOf('\n'), filled.lastIndexOf('\r')) + 1;
    if (cut > 0) yield rest + text.slice(0, cut);
    rest = (cut > 0 ? '' : rest) + text.slice(cut);
  }
  yield rest + (decoder?.decode() ?? '');
}

/** Bytes as text, in blocks of whole lines. A byte-order mark overrules `encoding`. Bytes that it does not have are refused. */
export function* decodeBlocks(chunks: Iterable<Uint8Array>, encoding = 'utf-8'): Generator<string> {
  let line = 1;
  for (const block of blocksOf(chunks, encoding)) {
    const damaged = [block.indexOf('\uFFFD'), block.indexOf('\0')].find((at) => at >= 0);
    line += countLineEnds(block.slice(0, damaged));
    if (damaged !== undefined) throw new EncodingError(`this is not ${encoding.toUpperCase()} text`, line);
    yield block;
  }
}

export function decodeText(bytes: Uint8Array, encoding?: string): string {
  return [...decodeBlocks([bytes], encoding)].join('');
}
