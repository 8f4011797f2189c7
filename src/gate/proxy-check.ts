import { once } from 'node:events';
import { request } from 'node:http';
import { connect } from 'node:net';
import { portOf } from './environment-proxy.js';

const PROBE_MS = 10_000;

/** proxy-chain's statuses for a fault on the way. */
const TARGET_REFUSED = 590;
const PASSWORD_REFUSED = 597;
/** Its messages for a proxy that will not lead to the site, or cannot be trusted to. */
const PROXY_UNFIT = /^UPSTREAM4|NotAllowed|auth|CERT|SELF_SIGNED|UNABLE_TO_|EPROTO|^HPE_|invalid/i;

/** Why a proxy did not reach the site. */
export interface Trouble {
  reason: string;
  /** False if a site that is down would look the same. */
  isSurelyTheProxy: boolean;
}

async function acceptsConnections(proxy: URL): Promise<boolean> {
  const socket = connect(Number(portOf(proxy)), proxy.hostname.replace(/[[\]]/g, ''));
  try {
    await once(socket, 'connect', { signal: AbortSignal.timeout(PROBE_MS) });
    return true;
  } catch {
    return false;
  } finally {
    socket.destroy();
  }
}

/** Opens a tunnel towards the site and closes it again, so the site is asked for nothing. */
function tryTunnel(listener: string, site: URL): Promise<{ status?: number; message: string }> {
  const path = `${site.hostname}:${portOf(site)}`;
  return new Promise((resolve) => {
    request(listener, { method: 'CONNECT', path, agent: false, signal: AbortSignal.timeout(PROBE_MS) })
      .on('error', () => resolve({ message: 'no answer' }))
      .on('connect', ({ statusCode, statusMessage = '' }, socket) => {
        socket.destroy();
        resolve({ status: statusCode, message: statusMessage });
      })
      .end();
  });
}

/** What keeps a proxy from reaching the site, if anything. `listener` is the local server that leads to it. */
export async function checkProxy(proxy: URL, listener: string, site: URL): Promise<Trouble | undefined> {
  const { status, message } = await tryTunnel(listener, site);
  // Many proxies forward plain http and yet refuse a tunnel to its port.
  if (status === 200 || (status === TARGET_REFUSED && site.protocol === 'http:')) return undefined;
  if (status === PASSWORD_REFUSED) return { reason: 'password refused', isSurelyTheProxy: true };
  return { reason: message, isSurelyTheProxy: PROXY_UNFIT.test(message) || !(await acceptsConnections(proxy)) };
}
