import { UsageError } from '../model/halt.js';
import { parseProxies } from './proxy-list.js';
import { base64Spellings, plainSpellings, type Spelling } from './spellings.js';
import type { Template } from './template.js';
import type { Environment } from './variables.js';

export const REDACTED = '[secret]';

const SECRET = /\$\{env\.(\w+)\}/g;

/** Shorter values are not sought at all. */
const SHORTEST = 3;

/** A message may hold the start of a secret that was cut short, by the site for one. This much of it is sought. */
const SHORTEST_START = 8;
/** Letters and digits mixed at some length are no part of a site's own text, as a word, a number or an e-mail address may be. */
const TOKEN = /^(?=.*\d)(?=.*[a-z])(?!.*@.*\.)\S{8,}$|^\S{40,}$|\n/i;

/** A copy of JSON data with each text passed through `change`. */
export function mapTexts<T>(data: T, change: (text: string) => string): T {
  if (typeof data === 'string') return change(data) as T;
  if (Array.isArray(data)) return data.map((item: unknown) => mapTexts(item, change)) as T;
  if (typeof data !== 'object' || data === null) return data;
  return Object.fromEntries(Object.entries(data).map(([key, inner]) => [key, mapTexts(inner, change)])) as T;
}

function someText(data: unknown, test: (text: string) => boolean): boolean {
  if (typeof data === 'string') return test(data);
  return typeof data === 'object' && data !== null && Object.values(data).some((inner) => someText(inner, test));
}

/** The names of the environment variables that a template uses as secrets. */
export function secretNames(template: Template): string[] {
  const uses = JSON.stringify({ ...template, tables: {}, vars: {} }).matchAll(SECRET);
  return [...new Set(Array.from(uses, ([, name]) => name!))];
}

/** The secrets that a template uses and the environment lacks. */
export function missingSecrets(template: Template, env: Environment): string[] {
  return secretNames(template)
    .filter((name) => !env[name])
    .map((name) => `${template.places[`env.${name}`]}  the environment variable ${name} is not set`);
}

/** The values behind a template's `${env.*}` and its proxies' passwords: filled in for the site, hidden from all else. */
export class Secrets {
  /** The template with its secrets in place. It must never be stored or shown. */
  readonly template: Template;
  readonly #opened = new Map<string, string>();
  /** The name of a secret that may not be used with a host, if there is one. Only a worker has such limits. */
  readonly withheldFrom: (host: string) => string | undefined;
  /** The secrets whose start alone is telling, as that of an address is not. */
  readonly #tokens: string[];
  /** The secrets that a site may well write for reasons of its own, by name. */
  readonly #ordinary: [name: string, spellings: Spelling[]][];
  readonly #sought: Spelling[];
  readonly #anchors: RegExp | undefined;

  constructor(sealed: Template, env: Environment, withheldFrom: Secrets['withheldFrom'] = () => undefined) {
    this.withheldFrom = withheldFrom;
    const missing = missingSecrets(sealed, env);
    if (missing.length > 0) throw new UsageError(missing.join('\n'));
    const values = new Set<string>();
    this.template = mapTexts({ ...sealed, tables: {}, vars: {} }, (text) => {
      const opened = text.replace(SECRET, (whole, name: string) => {
        if (env[name]) values.add(env[name].trim());
        return env[name] ?? whole;
      });
      if (opened !== text) this.#opened.set(text, opened);
      return opened;
    });
    const { proxies, places, start, headers } = this.template;
    for (const [name, value] of Object.entries(headers)) {
      headers[name] = value.trim();
      if (/[^\t -~\x80-\xFF]/.test(value.trim()))
        throw new UsageError(
          `${sealed.file ?? sealed.name}  the header ${name} holds a character that a header cannot`,
        );
    }
    const bad = start.findIndex((url) => !/^https?:$/.test(URL.parse(url)?.protocol ?? ''));
    if (bad >= 0) throw new UsageError(`${places.start}  ${sealed.start[bad]} is not an http or https address`);
    // No site is sent a proxy's password, so it has one form in base64: that of the proxy's own header.
    const ofProxies = new Set<string>();
    for (const { username, password } of parseProxies(proxies, places.proxies ?? sealed.name)) {
      const word = decodeURIComponent(password);
      if (word) ofProxies.add(word).add(Buffer.from(`${decodeURIComponent(username)}:${word}`).toString('base64'));
    }
    // A list of proxies is sought by its passwords alone, and a word that the start address shows is no secret.
    const isProxyList = (value: string): boolean =>
      value.includes(':') && proxies.some((entry) => entry.trim() === value);
    const shown = sealed.start.join(' ').replace(SECRET, '');
    const isSought = (value: string): boolean =>
      value.length >= SHORTEST && !isProxyList(value) && !shown.includes(value);
    this.#sought = [
      ...[...values, ...ofProxies].filter(isSought).flatMap(plainSpellings),
      ...[...values].filter(isSought).flatMap(base64Spellings),
    ].sort((a, b) => b.length - a.length);
    this.#tokens = [...values].filter((value) => isSought(value) && TOKEN.test(value) && !value.includes('://'));
    this.#ordinary = secretNames(sealed).flatMap((name) => {
      const value = env[name]!.trim();
      return isSought(value) && !TOKEN.test(value) ? [[name, plainSpellings(value)]] : [];
    });
    const anchors = new Set(this.#sought.map(({ anchor }) => anchor));
    this.#anchors = anchors.size > 0 ? new RegExp([...anchors].join('|')) : undefined;
  }

  get exist(): boolean {
    return this.#anchors !== undefined;
  }

  /** Opens only the template's own texts, so that a site cannot draw out a secret by naming it in an option. */
  reveal<T>(data: T): T {
    return this.#opened.size > 0 ? mapTexts(data, (text) => this.#opened.get(text) ?? text) : data;
  }

  redact<T>(data: T): T {
    return this.#anchors ? mapTexts(data, (text) => this.#redactText(text)) : data;
  }

  /** As `redact`, and also takes out a secret whose end is missing. */
  redactMessage(message: string): string {
    let text = this.redact(message);
    for (const value of this.#tokens) {
      const start = value.slice(0, SHORTEST_START);
      for (let at = text.indexOf(start); at >= 0; at = text.indexOf(start, at + 1)) {
        let length = SHORTEST_START;
        while (length < value.length && text[at + length] === value[length]) length++;
        // "password" is no leak of "password4417".
        if (TOKEN.test(value.slice(0, length))) text = text.slice(0, at) + REDACTED + text.slice(at + length);
      }
    }
    return text;
  }

  areIn(data: unknown): boolean {
    return this.exist && someText(data, (text) => this.#redactText(text) !== text);
  }

  /** The name of a secret that is an ordinary word, and stands in this data. */
  ordinaryWordIn(data: unknown): string | undefined {
    const standsIn = (spellings: Spelling[]): boolean =>
      someText(data, (text) => spellings.some((spelling) => text.search(spelling.pattern()) >= 0));
    return this.#ordinary.find(([, spellings]) => standsIn(spellings))?.[0];
  }

  #redactText(given: string): string {
    let text = given;
    const lowered = given.toLowerCase();
    if (!this.#anchors!.test(lowered)) return given;
    for (const spelling of this.#sought) {
      if (lowered.includes(spelling.anchor))
        text = text
          .split(REDACTED)
          .map((part) => part.replace(spelling.pattern(), REDACTED))
          .join(REDACTED);
    }
    return text;
  }

  /** For a body or a file in an unknown encoding. Bytes that are no secret stay as they are. */
  redactBytes(bytes: Buffer): Buffer {
    const asUtf8 = bytes.toString();
    const asBytes = bytes.toString('latin1');
    if (!asUtf8.includes('\uFFFD')) return Buffer.from(this.redact(asUtf8));
    return Buffer.from(this.redact(asBytes), 'latin1');
  }
}
