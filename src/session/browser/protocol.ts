import type { HeaderMap, Request } from '../../model/http.js';

interface HeaderEntry {
  name: string;
  value: string;
}

/** The parts of the DevTools event `Fetch.requestPaused` that are used. */
export interface Paused {
  requestId: string;
  /** The same request's id in the Network domain. */
  networkId?: string;
  frameId: string;
  resourceType: string;
  request: {
    url: string;
    urlFragment?: string;
    method: string;
    headers: Record<string, string>;
    postDataEntries?: { bytes?: string }[];
  };
  responseStatusCode?: number;
  responseErrorReason?: string;
  responseHeaders?: HeaderEntry[];
}

export function requestOf({ request: { url, method, headers, postDataEntries } }: Paused): Request {
  return {
    url,
    method,
    headers: Object.fromEntries(Object.entries(headers).map(([name, value]) => [name.toLowerCase(), value])),
    body: postDataEntries && Buffer.concat(postDataEntries.map(({ bytes = '' }) => Buffer.from(bytes, 'base64'))),
  };
}

export function toEntries(headers: HeaderMap): HeaderEntry[] {
  return Object.entries(headers).flatMap(([name, values]) => [values ?? []].flat().map((value) => ({ name, value })));
}

export function fromEntries(entries: HeaderEntry[] = []): HeaderMap {
  const headers: Record<string, string[]> = Object.create(null) as Record<string, string[]>;
  for (const { name, value } of entries) (headers[name.toLowerCase()] ??= []).push(value);
  return { ...headers };
}

/** Headers in the protocol's binary form. A value with one character for each byte, as Node gives it, keeps its bytes. */
export function headerBytes(entries: HeaderEntry[]): Buffer {
  const lines = entries.map(({ name, value }) => `${name}: ${value}\0`);
  return Buffer.concat(lines.map((line) => Buffer.from(line, /[\u0100-\uFFFF]/.test(line) ? 'utf8' : 'latin1')));
}
