import { BlockList, isIP } from 'node:net';
import { Halt } from '../model/halt.js';
import type { Environment } from '../template/variables.js';

const LOOPBACK = /^(localhost|.*\.localhost|127(\.\d+){3}|\[::1\])$/;

export const isLoopback = ({ hostname }: URL): boolean => LOOPBACK.test(hostname);

export const portOf = ({ port, protocol }: URL): string => port || (protocol === 'https:' ? '443' : '80');

/** The name in lower case wins, as it does for curl. */
const variable = (env: Environment, name: string): string => (env[name.toLowerCase()] || env[name] || '').trim();

function proxyIn(env: Environment, name: string): URL | undefined {
  const value = variable(env, name);
  if (!value) return undefined;
  const url = URL.parse(value.includes('://') ? value : `http://${value}`);
  if (url?.hostname && /^(https?|socks5h?):$/.test(url.protocol)) return url;
  throw new Halt('failed', `${name} is not of the form scheme://user:password@host:port (http, https or socks5)`);
}

function isInSubnet(address: string, subnet: string, bits: number): boolean {
  const version = isIP(subnet);
  if (version === 0 || version !== isIP(address) || bits > (version === 4 ? 32 : 128)) return false;
  const family = version === 4 ? 'ipv4' : 'ipv6';
  const list = new BlockList();
  list.addSubnet(subnet, bits, family);
  return list.check(address, family);
}

/** Whether an entry of NO_PROXY covers an address: `*`, a subnet, or a host with its subdomains and perhaps a port. */
function covers(entry: string, url: URL): boolean {
  const host = url.hostname.replace(/^\[|\]$|\.$/g, '');
  if (entry === '*' || entry === host) return true;
  const [, subnet, bits] = /^(.+)\/(\d+)$/.exec(entry) ?? [];
  if (subnet) return isInSubnet(host, subnet, Number(bits));
  const [, name, port] = /^\*?\.?\[?(.+?)\]?(?::(\d+))?$/.exec(entry) ?? [];
  const isSameHost = host === name || (!isIP(host) && host.endsWith(`.${name}`));
  return isSameHost && (!port || port === portOf(url));
}

/** Gives the proxy that HTTP_PROXY, HTTPS_PROXY and NO_PROXY choose for each address, or nothing if they name none. */
export function environmentProxy(env: Environment): ((url: URL) => URL | undefined) | undefined {
  const plain = proxyIn(env, 'HTTP_PROXY');
  const secure = proxyIn(env, 'HTTPS_PROXY');
  if (!plain && !secure) return undefined;
  const exempt =
    variable(env, 'NO_PROXY')
      .toLowerCase()
      .match(/[^\s,]+/g) ?? [];
  return (url) => {
    // A proxy's loopback is not this machine's.
    if (isLoopback(url) || exempt.some((entry) => covers(entry, url))) return undefined;
    return url.protocol === 'https:' ? secure : plain;
  };
}
