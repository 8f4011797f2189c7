import { parseJson } from '../read/json.js';
import type { Request } from '../model/http.js';
import type { Value } from '../model/record.js';

/** The places in a request that hold a value: parts of the path, parameters, leaves of a JSON body, and headers. */
export type Slots = Map<string, string>;

/** These follow from the session or the page, and not from the query. */
const INCIDENTAL = /^(header (cookie|referer|content-length)|query _ 0)$/;

export function leavesOf(value: Value, path: string[] = []): [path: string, text: string][] {
  if (typeof value !== 'object' || value === null) return [[JSON.stringify(path), String(value)]];
  return Object.entries(value).flatMap(([key, inner]) => leavesOf(inner, [...path, key]));
}

function pairsOf(where: string, text: string): [slot: string, value: string, raw: string][] {
  const counts = new Map<string, number>();
  return text.split('&').flatMap((raw) =>
    [...new URLSearchParams(raw)].map(([name, value]): [string, string, string] => {
      counts.set(name, (counts.get(name) ?? -1) + 1);
      return [`${where} ${name} ${counts.get(name)}`, value, raw];
    }),
  );
}

function jsonBody({ body }: Request): Value | undefined {
  try {
    return /^\s*[{[]/.test(String(body)) ? parseJson(String(body)) : undefined;
  } catch {
    return undefined;
  }
}

export function slotsOf(request: Request): Slots {
  const { origin, pathname, search } = new URL(request.url);
  const json = jsonBody(request);
  const slots: [string, string, string?][] = [
    ['method', `${request.method} ${origin}`],
    ...pathname
      .split('/')
      .map((part, at): [string, string] => [
        `path ${at}`,
        new URLSearchParams(`x=${part.replace(/[+&]/g, encodeURIComponent)}`).get('x')!,
      ]),
    ...pairsOf('query', search.slice(1)),
    ...(json === undefined
      ? pairsOf('form', String(request.body ?? ''))
      : leavesOf(json).map(([path, text]): [string, string] => [`json ${path}`, text])),
    ...Object.entries(request.headers).map(([name, value]): [string, string] => [`header ${name}`, value]),
  ];
  return new Map(slots.filter(([slot]) => !INCIDENTAL.test(slot)).map(([slot, value]) => [slot, value]));
}

export function changedSlots(a: Slots, b: Slots): string[] {
  return [...new Set([...a.keys(), ...b.keys()])].filter((slot) => a.get(slot) !== b.get(slot));
}

/** Pairs that do not change keep their bytes. */
function withPairs(where: string, text: string, changes: Slots): string {
  const pairs = pairsOf(where, text);
  const write = (slot: string): string =>
    String(new URLSearchParams([[slot.slice(where.length + 1, slot.lastIndexOf(' ')), changes.get(slot)!]]));
  const added = [...changes.keys()].filter(
    (slot) => slot.startsWith(`${where} `) && !pairs.some(([known]) => known === slot),
  );
  return [...pairs.map(([slot, , raw]) => (changes.has(slot) ? write(slot) : raw)), ...added.map(write)].join('&');
}

function withLeaves(value: Value, changes: Slots, path: string[] = []): Value {
  if (Array.isArray(value)) return value.map((inner, at) => withLeaves(inner, changes, [...path, String(at)]));
  if (typeof value === 'object' && value !== null) {
    return Object.fromEntries(
      Object.entries(value).map(([key, inner]) => [key, withLeaves(inner, changes, [...path, key])]),
    );
  }
  const text = changes.get(`json ${JSON.stringify(path)}`);
  if (text === undefined) return value;
  return typeof value === 'number' && String(Number(text)) === text ? Number(text) : text;
}

/** A request with other values in some slots, or nothing if they cannot be put there. */
export function withSlots(request: Request, changes: Slots): Request | undefined {
  const url = new URL(request.url);
  const part = (text: string, at: number): string =>
    changes.has(`path ${at}`) ? encodeURIComponent(changes.get(`path ${at}`)!) : text;
  url.pathname = url.pathname.split('/').map(part).join('/');
  url.search = withPairs('query', url.search.slice(1), changes);
  const json = jsonBody(request);
  const body =
    json === undefined
      ? request.body && withPairs('form', String(request.body), changes)
      : JSON.stringify(withLeaves(json, changes));
  const changed = { ...request, url: url.href, body: body === undefined ? undefined : Buffer.from(body) };
  return changedSlots(slotsOf(changed), new Map([...slotsOf(request), ...changes])).length === 0 ? changed : undefined;
}
