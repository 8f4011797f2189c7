import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { chmodSync, chownSync, existsSync, mkdirSync, readdirSync, writeFileSync } from 'node:fs';
import { createServer as createSecureServer } from 'node:https';
import { connect, createServer, isIP } from 'node:net';
import { Server } from 'proxy-chain';
import { expect } from './harness.js';

export async function freePort() {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address();
  await once(server.close(), 'close');
  return port;
}

async function serve(desk, command, args, ready, options) {
  const child = spawn(command, args, options);
  let said = '';
  for (const stream of [child.stdout, child.stderr]) stream.on('data', (text) => (said += text));
  const ended = once(child, 'exit');
  const stop = (signal = 'SIGKILL') => child.kill(signal) && ended;
  desk.cleanups.push(() => stop('SIGINT'));
  await expect.poll(() => said, { timeout: 30_000 }).toMatch(ready);
  return stop;
}

/** `restart` kills it and starts it again with nothing kept. */
export async function startRedis(desk) {
  const port = await freePort();
  const start = () =>
    serve(desk, 'redis-server', ['--bind', '127.0.0.1', '--port', port, '--save', ''], /Ready to accept/i, {
      cwd: desk.dir,
    });
  let stop = await start();
  async function restart() {
    await stop();
    stop = await start();
  }
  return { url: `redis://127.0.0.1:${port}`, restart };
}

export async function startPostgres(desk, keys) {
  const debian = '/usr/lib/postgresql';
  const bin = existsSync(debian)
    ? `${debian}/${readdirSync(debian).find((version) => existsSync(`${debian}/${version}/bin/initdb`))}/bin/`
    : '';
  const [data, port] = [desk.path('postgres'), await freePort()];
  // PostgreSQL refuses to run as root.
  const options = { cwd: data, ...(process.getuid() === 0 && { uid: 65_534, gid: 65_534 }) };
  mkdirSync(data);
  chmodSync(desk.dir, 0o755);
  if (options.uid) chownSync(data, options.uid, options.gid);
  execFileSync(
    `${bin}initdb`,
    ['-D', data, '-U', 'desk', '-A', 'trust', '-E', 'UTF8', '--no-locale', '--no-sync'],
    options,
  );
  for (const [name, pem] of keys ? Object.entries({ 'server.crt': keys.cert, 'server.key': keys.key }) : []) {
    writeFileSync(`${data}/${name}`, pem, { mode: 0o600 });
    if (options.uid) chownSync(`${data}/${name}`, options.uid, options.gid);
  }
  await serve(
    desk,
    `${bin}postgres`,
    ['-D', data, '-p', port, '-h', '127.0.0.1', '-k', '', '-c', `ssl=${keys ? 'on' : 'off'}`],
    /ready to accept/,
    options,
  );
  return `postgres://desk@127.0.0.1:${port}/postgres`;
}

/** Writes ca.pem, and gives the options for a site whose certificate it signed. */
export function secureSite(desk, address = '127.0.0.1') {
  const kind = isIP(address) ? 'IP' : 'DNS';
  const make = (name, extra) => {
    const words = `req -x509 -newkey rsa:2048 -nodes -days 2 -subj /CN=${name} -keyout ${name}.key -out ${name}.pem ${extra}`;
    execFileSync('openssl', words.trim().split(' '), { cwd: desk.dir, stdio: 'pipe' });
  };
  make('ca', '');
  make('leaf', `-CA ca.pem -CAkey ca.key -addext subjectAltName=${kind}:${address} -addext basicConstraints=CA:FALSE`);
  const keys = { key: desk.read('leaf.key'), cert: desk.read('leaf.pem') };
  return { scheme: 'https', keys, create: (listener) => createSecureServer(keys, listener) };
}

/** An HTTP proxy with a password, or with `keys` an HTTPS one. It leads only to loopback, and sites see it as `from`. */
export async function startProxy(desk, from, password, keys) {
  const prepareRequestFunction = (request) => {
    if (!request.hostname.startsWith('127.')) throw new Error('only loopback');
    return { requestAuthentication: request.password !== password, localAddress: from };
  };
  const secure = keys && { serverType: 'https', httpsOptions: keys };
  const server = new Server({ host: '127.0.0.1', port: 0, prepareRequestFunction, ...secure });
  await server.listen();
  let closed;
  const close = () => (closed ??= server.close(true));
  desk.cleanups.push(close);
  return {
    close,
    port: server.port,
    url: `${keys ? 'https' : 'http'}://ann:${encodeURIComponent(password)}@127.0.0.1:${server.port}`,
  };
}

/** A SOCKS5 proxy that leads every name to 127.0.0.1, and notes the names that it was asked for. */
export async function startSocks(desk, from, password) {
  const [names, sockets] = [[], []];
  async function greet(client) {
    const next = async () => (await once(client, 'data'))[0];
    await next();
    client.write(Buffer.of(5, 2));
    if (!String(await next()).endsWith(password)) return client.end(Buffer.of(1, 1));
    client.write(Buffer.of(1, 0));
    const asked = await next();
    if (asked[3] === 3) names.push(String(asked.subarray(5, -2)));
    const onward = connect({ host: '127.0.0.1', port: asked.readUInt16BE(asked.length - 2), localAddress: from });
    sockets.push(onward.on('error', () => client.destroy()));
    await once(onward, 'connect');
    client.write(Buffer.of(5, 0, 0, 1, 0, 0, 0, 0, 0, 0));
    return client.pipe(onward).pipe(client);
  }
  const server = createServer((client) => {
    sockets.push(client.on('error', () => {}));
    greet(client).catch(() => client.destroy());
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  desk.cleanups.push(() => [server.close(), ...sockets.map((socket) => socket.destroy())]);
  return { names, url: `socks5://ann:${encodeURIComponent(password)}@127.0.0.1:${server.address().port}` };
}
