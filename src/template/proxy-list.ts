import { UsageError } from '../model/halt.js';

const SELLER_LINE = /^(?:(\w+):\/\/)?([^:@/\s]+):(\d+):([^:\s]+):(.+)$/;

function isDecodable(address: string): boolean {
  try {
    return decodeURIComponent(address) !== '';
  } catch {
    return false;
  }
}

function readProxy(line: string): URL | undefined {
  const [, scheme = 'http', host, port, user, password] = SELLER_LINE.exec(line) ?? [];
  const address = host
    ? `${scheme}://${encodeURIComponent(user!)}:${encodeURIComponent(password!)}@${host}:${port}`
    : line.replace(/^(?!\w+:\/\/)/, 'http://');
  const url = URL.parse(address);
  const isPlain = url?.hostname && /^\/?$/.test(url.pathname + url.search + url.hash) && isDecodable(address);
  return isPlain && /^(https?|socks5h?):$/.test(url.protocol) && /:\d+\/?$/.test(address) ? url : undefined;
}

/** Proxies as URLs or as `host:port:user:password`, one a line. A bad line is named by its number alone. */
export function parseProxies(entries: string[], place: string): URL[] {
  const proxies = entries
    .flatMap((entry) => entry.split(/\r\n?|\n/))
    .flatMap((text, at) => {
      const line = text.trim();
      if (!line || line.startsWith('#')) return [];
      const proxy = readProxy(line);
      if (proxy) return proxy;
      const forms = 'scheme://user:password@host:port (http, https or socks5) or host:port:user:password';
      throw new UsageError(`${place}  proxy line ${at + 1} is not of the form ${forms}`);
    });
  if (entries.length > 0 && proxies.length === 0) throw new UsageError(`${place}  \`proxies\` holds no proxy`);
  return proxies;
}
