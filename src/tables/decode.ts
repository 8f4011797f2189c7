import { legacyHookDecode } from '@exodus/bytes/encoding.js';
import { TableError } from './table.js';
import { isOldWorkbook, isWorkbook } from './workbook.js';

export class EncodingError extends TableError {}

/** Bytes as text. A byte-order mark overrules `encoding`. Bytes that the encoding does not have are refused. */
export function decodeText(bytes: Uint8Array, encoding = 'utf-8'): string {
  if (isWorkbook(bytes)) throw new TableError('this is a workbook or another zip file, and text is needed here');
  if (isOldWorkbook(bytes))
    throw new TableError('this is an .xls workbook, or one with a password. Save it as .xlsx with none, or as CSV');
  const text = legacyHookDecode(bytes, encoding);
  const damaged = [text.indexOf('\uFFFD'), text.indexOf('\0')].find((at) => at >= 0);
  if (damaged === undefined) return text;
  throw new EncodingError(
    `this is not ${encoding.toUpperCase()} text`,
    text.slice(0, damaged).split(/\r\n?|\n/).length,
  );
}
