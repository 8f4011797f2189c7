import { isUtf8 } from 'node:buffer';
import type { BrowserContext, Cookie as BrowserCookie, Response } from 'playwright';
import type { Cookie, CookieJar } from 'tough-cookie';

type CookieForBrowser = Parameters<BrowserContext['addCookies']>[0][number];

const SAME_SITE = { strict: 'Strict', lax: 'Lax', none: 'None' } as const;

/** Node and the jar hold a header with one character for each byte. The browser gives and takes UTF-8 text. */
const asBytes = (text: string): string => Buffer.from(text).toString('latin1');
const asText = (bytes: string): string => Buffer.from(bytes, 'latin1').toString().replaceAll('\uFFFD', '');

function forBrowser(cookie: Cookie): CookieForBrowser {
  const expiry = cookie.expiryTime() ?? Number.POSITIVE_INFINITY;
  return {
    name: asText(cookie.key),
    value: asText(cookie.value),
    domain: `${cookie.hostOnly ? '' : '.'}${cookie.domain}`,
    path: cookie.path ?? '/',
    expires: expiry === Number.POSITIVE_INFINITY ? -1 : Math.min(Math.max(expiry / 1000, 1), 2 ** 33),
    httpOnly: cookie.httpOnly,
    secure: cookie.secure,
    sameSite: SAME_SITE[cookie.sameSite as keyof typeof SAME_SITE],
  };
}

/** One set of cookies for a session's two engines. They are copied across only when the other engine takes over. */
export class Cookies {
  #jar: CookieJar | undefined;
  /** The browser has acted since the jar was filled. */
  #isStale = false;
  readonly #notInBrowser = new Map<string, CookieForBrowser>();
  /** The bytes of the cookies that are not UTF-8, by name. The browser sends them whole, but shows only a part. */
  readonly #notUtf8 = new Map<string, string>();

  /** Notes the cookies that a reply to the browser sets. */
  async observe(response: Response): Promise<void> {
    if (/^(document|xhr|fetch)$/.test(response.request().resourceType()))
      this.#noteBytes(await response.headerValues('set-cookie'));
  }

  /** Before the browser acts: gives it what plain HTTP has received. */
  async handTo(context: BrowserContext): Promise<void> {
    this.#isStale = true;
    const cookies = [...this.#notInBrowser.values()];
    this.#notInBrowser.clear();
    // The browser refuses a malformed cookie here as it would from the site.
    for (const cookie of cookies) await context.addCookies([cookie]).catch(() => undefined);
  }

  async headerFor(url: string, browserCookies: () => Promise<BrowserCookie[]>): Promise<Buffer> {
    if (this.#isStale) await this.#load(await browserCookies());
    return Buffer.from(this.#jar?.getCookieStringSync(url) ?? '', 'latin1');
  }

  async receive(url: string, lines: string[]): Promise<void> {
    if (lines.length === 0) return;
    this.#jar ??= await emptyJar();
    this.#noteBytes(lines);
    for (const line of lines) {
      const cookie = this.#jar.setCookieSync(line, url, { ignoreError: true });
      // A cookie that is not UTF-8 cannot be handed over, so a page that sets one is itself given to the browser.
      if (cookie && !this.#notUtf8.has(cookie.key))
        this.#notInBrowser.set(`${cookie.key} ${cookie.domain} ${cookie.path}`, forBrowser(cookie));
    }
  }

  #noteBytes(lines: string[]): void {
    for (const line of lines) {
      const [, name = '', value = ''] = /^([^=;]*)=([^;]*)/.exec(line) ?? [];
      if (isUtf8(Buffer.from(value, 'latin1'))) this.#notUtf8.delete(name.trim());
      else this.#notUtf8.set(name.trim(), value.trim());
    }
  }

  async #load(cookies: BrowserCookie[]): Promise<void> {
    this.#jar = cookies.length > 0 ? await emptyJar() : undefined;
    for (const { name, value, domain, path, secure } of cookies) {
      const whole = this.#notUtf8.get(name);
      const bytes = whole !== undefined && asText(whole) === value ? whole : asBytes(value);
      const line = `${asBytes(name)}=${bytes}; Path=${path}${domain.startsWith('.') ? `; Domain=${domain}` : ''}${secure ? '; Secure' : ''}`;
      this.#jar!.setCookieSync(line, `https://${domain.replace(/^\./, '')}/`, { ignoreError: true });
    }
    this.#isStale = false;
  }
}

async function emptyJar(): Promise<CookieJar> {
  const { CookieJar } = await import('tough-cookie');
  return new CookieJar(undefined, { looseMode: true });
}
