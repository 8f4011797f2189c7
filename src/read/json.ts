import { isUtf8 } from 'node:buffer';
import { legacyHookDecode, normalizeEncoding } from '@exodus/bytes/encoding.js';
import type { JSONPathNode, JSONPathQuery } from 'json-p3';
import { charsetIn } from '../dom/parse.js';
import type { Value } from '../model/record.js';
import { loadPackage } from '../model/load-package.js';

const STRING_OR_NUMBER = /"[^"\\]*(?:\\.[^"\\]*)*"|-?\d[\d.eE+-]*/g;
const compiled = new Map<string, JSONPathQuery>();

/** Integers too long for a double become text, to keep every digit. */
export function parseJson(text: string): Value {
  const quoteLong = (token: string): string =>
    /^-?\d{16,}$/.test(token) && !Number.isSafeInteger(Number(token)) ? `"${token}"` : token;
  return JSON.parse(/\d{16}/.test(text) ? text.replace(STRING_OR_NUMBER, quoteLong) : text) as Value;
}

/**
 * The JSON in a reply, which is UTF-8 whatever its label says, as it is to `fetch`. Bytes that cannot be UTF-8 are
 * meant for a script's XMLHttpRequest, which goes by the label.
 */
export function jsonIn(body: Buffer, contentType: string): Value {
  const labelled = isUtf8(body) ? null : normalizeEncoding(charsetIn(contentType) ?? '');
  return parseJson(legacyHookDecode(body, labelled ?? 'utf-8'));
}

/** The object or list that a string holds as JSON. Any other value stays as it is. */
export function unwrapped(value: Value): Value {
  if (typeof value !== 'string' || !/^\s*[[{]/.test(value)) return value;
  try {
    return parseJson(value);
  } catch {
    // Text may begin with a bracket and be no JSON.
    return value;
  }
}

/** The matches of a path, which goes on into a string that holds JSON. */
export function byJsonPath(data: Value, path: string): Value[] {
  const library = loadPackage('json-p3') as typeof import('json-p3');
  if (!compiled.has(path)) compiled.set(path, library.jsonpath.compile(path));
  const opened = (node: JSONPathNode): JSONPathNode =>
    typeof node.value === 'string' ? new library.JSONPathNode(unwrapped(node.value), node.location, node.root) : node;
  let nodes = [new library.JSONPathNode(data, [], data)];
  for (const segment of compiled.get(path)!.segments) nodes = segment.resolve(nodes.map(opened));
  return nodes.map(({ value }) => value as Value);
}

/** The rows at `path`; none if the list itself is missing, which an empty list is not. */
export function jsonRows(data: Value, path: string): Value[] | undefined {
  const rows = byJsonPath(data, path).map(unwrapped);
  if (rows.length === 1 && Array.isArray(rows[0]) && !/\*\]?$/.test(path)) return rows[0];
  if (rows.length > 0) return rows;
  const list = path.replace(/(\[\*\]|\.\*|\[\?.*\])[^*?]*$/, '');
  return list !== path && byJsonPath(data, list).map(unwrapped).some(Array.isArray) ? [] : undefined;
}

/** Whether a value says yes. Old services write their flags as text. */
function isTrue(value: Value): boolean {
  if (typeof value === 'string') return !/^(|false|0|no?|null)$/i.test(value.trim());
  return typeof value === 'object' ? Object.keys(value ?? {}).length > 0 : Boolean(value);
}

/** What a sign that is JSONPath finds, as text, if it holds. One that ends in a filter holds if anything passes that. */
export function jsonSign(data: Value | undefined, path: string): string | undefined {
  const matches = data === undefined ? [] : byJsonPath(data, path);
  const [found] = /\[\s*\?.*\]$/.test(path) ? matches : matches.filter(isTrue);
  if (found === undefined) return undefined;
  return typeof found === 'string' && found ? found : `${path} is ${JSON.stringify(found)}`;
}
