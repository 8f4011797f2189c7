import type { BrowserContext, Cookie as BrowserCookie } from 'playwright';
import type { Cookie, CookieJar } from 'tough-cookie';

type CookieForBrowser = Parameters<BrowserContext['addCookies']>[0][number];

const SAME_SITE = { strict: 'Strict', lax: 'Lax', none: 'None' } as const;

function forBrowser(cookie: Cookie): CookieForBrowser {
  const expiry = cookie.expiryTime() ?? Number.POSITIVE_INFINITY;
  return {
    name: cookie.key,
    value: cookie.value,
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
  #isStale = true;
  readonly #notInBrowser = new Map<string, CookieForBrowser>();

  /** Before the browser acts: gives it what plain HTTP has received. */
  async handTo(context: BrowserContext): Promise<void> {
    this.#isStale = true;
    const cookies = [...this.#notInBrowser.values()];
    this.#notInBrowser.clear();
    // The browser refuses a malformed cookie here as it would from the site.
    for (const cookie of cookies) await context.addCookies([cookie]).catch(() => undefined);
  }

  async headerFor(url: string, browserCookies: () => Promise<BrowserCookie[]>): Promise<string> {
    if (this.#isStale) await this.#load(await browserCookies());
    return this.#jar?.getCookieStringSync(url) ?? '';
  }

  async receive(url: string, lines: string[]): Promise<void> {
    if (lines.length === 0) return;
    this.#jar ??= await emptyJar();
    for (const line of lines) {
      const cookie = this.#jar.setCookieSync(line, url, { ignoreError: true });
      if (cookie) this.#notInBrowser.set(`${cookie.key} ${cookie.domain} ${cookie.path}`, forBrowser(cookie));
    }
  }

  async #load(cookies: BrowserCookie[]): Promise<void> {
    this.#jar = cookies.length > 0 ? await emptyJar() : undefined;
    for (const { name, value, domain, path, secure } of cookies) {
      const line = `${name}=${value}; Path=${path}${domain.startsWith('.') ? `; Domain=${domain}` : ''}${secure ? '; Secure' : ''}`;
      this.#jar!.setCookieSync(line, `https://${domain.replace(/^\./, '')}/`, { ignoreError: true });
    }
    this.#isStale = false;
  }
}

async function emptyJar(): Promise<CookieJar> {
  const { CookieJar } = await import('tough-cookie');
  return new CookieJar(undefined, { looseMode: true });
}
