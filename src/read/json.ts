import { jsonpath, type JSONValue } from 'json-p3';
import type { Value } from '../model/record.js';

const STRING_OR_NUMBER = /"[^"\\]*(?:\\.[^"\\]*)*"|-?\d[\d.eE+-]*/g;
const compiled = new Map<string, ReturnType<typeof jsonpath.compile>>();

/** Integers too long for a double become text, to keep every digit. */
export function parseJson(text: string): Value {
  const quoteLong = (token: string): string =>
    /^-?\d{16,}$/.test(token) && !Number.isSafeInteger(Number(token)) ? `"${token}"` : token;
  return JSON.parse(/\d{16}/.test(text) ? text.replace(STRING_OR_NUMBER, quoteLong) : text) as Value;
}

export function byJsonPath(data: Value, path: string): Value[] {
  if (!compiled.has(path)) compiled.set(path, jsonpath.compile(path));
  return compiled
    .get(path)!
    .query(data as JSONValue)
    .values() as Value[];
}

/** The rows at `path`; none if the list itself is missing, which an empty list is not. */
export function jsonRows(data: Value, path: string): Value[] | undefined {
  const rows = byJsonPath(data, path);
  if (rows.length === 1 && Array.isArray(rows[0]) && !/\*\]?$/.test(path)) return rows[0];
  if (rows.length > 0) return rows;
  const list = path.replace(/(\[\*\]|\.\*|\[\?.*\])[^*?]*$/, '');
  return list !== path && byJsonPath(data, list).some(Array.isArray) ? [] : undefined;
}
