import { constants } from 'node:crypto';
import { once } from 'node:events';
import { existsSync, readFileSync } from 'node:fs';
import { request, type IncomingMessage } from 'node:http';
import { isIP, type Socket } from 'node:net';
import { checkServerIdentity, connect, rootCertificates, type ConnectionOptions, type TLSSocket } from 'node:tls';
import type { Route } from './routes.js';

const bareHost = ({ hostname }: URL): string => hostname.replace(/[[\]]/g, '');

/**
 * Node's own authorities, those of NODE_EXTRA_CA_CERTS and the template's `ca`, or nothing if there are no extra ones.
 * Node forgets the variable's as soon as it is given a list, so they are read again here.
 */
export function authoritiesWith(templateCa: string | undefined): string[] | undefined {
  const file = process.env.NODE_EXTRA_CA_CERTS;
  const extra = [templateCa, file && existsSync(file) && readFileSync(file, 'utf8')].flatMap((pem) => pem || []);
  return extra.length > 0 ? [...rootCertificates, ...extra] : undefined;
}

/** What every TLS connection to a site is opened with. */
export function tlsOptionsFor(url: URL, ca: string[] | undefined): ConnectionOptions {
  return {
    ca,
    // Browsers still open servers that predate RFC 5746's safe renegotiation.
    secureOptions: constants.SSL_OP_LEGACY_SERVER_CONNECT,
    ALPNProtocols: ['http/1.1'],
    // Inside a tunnel, Node would check the certificate of an IP address against "localhost".
    checkServerIdentity: (_, certificate) => checkServerIdentity(bareHost(url), certificate),
  };
}

async function tunnel(server: string, path: string, signal: AbortSignal): Promise<Socket> {
  const asking = request(server, { method: 'CONNECT', path, agent: false, signal }).end();
  const [{ statusCode, statusMessage }, socket] = (await once(asking, 'connect')) as [IncomingMessage, Socket];
  if (statusCode === 200) return socket;
  socket.destroy();
  throw new Error(`the proxy answered ${statusCode} ${statusMessage}`);
}

/** A TLS connection over a route, once its handshake is done. */
export async function connectTls(
  url: URL,
  { server }: Route,
  options: ConnectionOptions,
  signal: AbortSignal,
): Promise<TLSSocket> {
  const host = bareHost(url);
  const port = Number(url.port || 443);
  const socket = server ? await tunnel(server, `${url.hostname}:${port}`, signal) : undefined;
  const secured = connect({ ...options, host, port, socket, servername: isIP(host) ? undefined : host });
  try {
    await once(secured, 'secureConnect', { signal });
    return secured;
  } catch (error) {
    secured.destroy();
    throw error;
  }
}
