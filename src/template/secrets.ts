import { UsageError } from '../model/halt.js';
import { parseProxies } from './proxy-list.js';
import type { Template } from './template.js';
import type { Environment } from './variables.js';

export const REDACTED = '[secret]';

const SECRET = /\$\{env\.(\w+)\}/g;

/** Shorter values are not sought at all, and those under WHOLE_WORD only as whole words: "ada" is in "Canada". */
const [SHORTEST, WHOLE_WORD] = [3, 8];
const LONGEST_PIECE = 100;

/** A copy of JSON data with each text passed through `change`. */
export function mapTexts<T>(data: T, change: (text: string) => string): T {
  if (typeof data === 'string') return change(data) as T;
  if (Array.isArray(data)) return data.map((item: unknown) => mapTexts(item, change)) as T;
  if (typeof data !== 'object' || data === null) return data;
  return Object.fromEntries(Object.entries(data).map(([key, inner]) => [key, mapTexts(inner, change)])) as T;
}

/** A long secret, such as a key file, is sought in pieces of about equal length. */
function piecesOf(secret: string): string[] {
  const length = Math.ceil(secret.length / Math.ceil(secret.length / LONGEST_PIECE));
  return secret.match(new RegExp(`.{1,${length}}`, 'gsu'))!;
}

/** The longest run of letters and digits in a secret, which every spelling of it has. */
function anchorOf(secret: string): string {
  return secret.split(/[^a-z\d]/i).reduce((longest, run) => (run.length > longest.length ? run : longest));
}

/** Matches a secret as it is, and as URLs, HTML and JSON would spell it. */
function spellings(secret: string): string {
  const source = secret.replace(/[^a-z\d]/giu, (character) => {
    const code = character.codePointAt(0)!;
    const bytes = `(?:%(?:25)?[\\da-fA-F]{2}){1,${Buffer.byteLength(character)}}`;
    const escaped = `\\\\{0,3}\\u{${code.toString(16)}}|\\\\{1,2}u[\\da-fA-F]{4}|\\\\[nrt]|&#?\\w{1,8};`;
    return `(?:${bytes}|${escaped}${character === ' ' ? '|\\+' : ''})`;
  });
  return secret.length < WHOLE_WORD ? `(?<=^|[^A-Za-z\\d]|%[\\dA-F]{2})${source}(?![A-Za-z\\d])` : source;
}

/** The secrets that a template uses and the environment lacks. */
export function missingSecrets(template: Template, env: Environment): string[] {
  const used = new Set(
    Array.from(JSON.stringify({ ...template, tables: {}, vars: {} }).matchAll(SECRET), ([, name]) => name!),
  );
  return [...used]
    .filter((name) => !env[name])
    .map((name) => `${template.places[`env.${name}`]}  the environment variable ${name} is not set`);
}

/** The values behind a template's `${env.*}` and its proxies' passwords: filled in for the site, hidden from all else. */
export class Secrets {
  /** The template with its secrets in place. It must never be stored or shown. */
  readonly template: Template;
  readonly #opened = new Map<string, string>();
  /** A full pattern is costly, so each is made and tried only where its anchor is found. */
  readonly #sought: { text: string; anchor: string; pattern?: RegExp }[];
  readonly #anchors: RegExp | undefined;

  constructor(sealed: Template, env: Environment) {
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
    for (const { username, password } of parseProxies(proxies, places.proxies ?? sealed.name)) {
      const [user, word] = [decodeURIComponent(username), decodeURIComponent(password)];
      if (word) values.add(word).add(Buffer.from(`${user}:${word}`).toString('base64'));
    }
    // A list of proxies is sought by its passwords alone, and a word that the start address shows is no secret.
    const isProxyList = (value: string): boolean =>
      value.includes(':') && proxies.some((entry) => entry.trim() === value);
    const shown = sealed.start.join(' ').replace(SECRET, '');
    const sought = [...values].filter(
      (value) => value.length >= SHORTEST && !isProxyList(value) && !shown.includes(value),
    );
    this.#sought = sought
      .flatMap(piecesOf)
      .sort((a, b) => b.length - a.length)
      .map((text) => ({ text, anchor: anchorOf(text) }));
    this.#anchors =
      sought.length > 0 ? new RegExp([...new Set(this.#sought.map(({ anchor }) => anchor))].join('|')) : undefined;
  }

  get exist(): boolean {
    return this.#anchors !== undefined;
  }

  /** Opens only the template's own texts, so that a site cannot draw out a secret by naming it in an option. */
  reveal<T>(data: T): T {
    return this.#opened.size > 0 ? mapTexts(data, (text) => this.#opened.get(text) ?? text) : data;
  }

  redact<T>(data: T): T {
    return this.#anchors ? mapTexts(data, (text) => (this.#anchors!.test(text) ? this.#redactText(text) : text)) : data;
  }

  #redactText(given: string): string {
    let text = given;
    for (const secret of this.#sought) {
      if (text.includes(secret.anchor))
        text = text.replace((secret.pattern ??= new RegExp(spellings(secret.text), 'gu')), REDACTED);
    }
    return text;
  }

  /** For a body or a file in an unknown encoding. Bytes that are no secret stay as they are. */
  redactBytes(bytes: Buffer): Buffer {
    const [asUtf8, asBytes] = [bytes.toString(), bytes.toString('latin1')];
    if (!asUtf8.includes('\uFFFD')) return Buffer.from(this.redact(asUtf8));
    return Buffer.from(this.redact(asBytes), 'latin1');
  }
}
