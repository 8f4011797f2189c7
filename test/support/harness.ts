import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { tmpdir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { test as base } from '@playwright/test';

export { expect } from '@playwright/test';

export const CLI = resolve(process.env.DEEPCRAWL_BIN ?? 'dist/src/cli/main.js');

/**
 * Starts a site on loopback. `handle(request)` gives a page's body as text, or `{ status, headers, body }`, or `{ json }`,
 * or nothing for a 404, or `false` if it deals with `request.res` itself.
 */
export async function startSite(handle, { host = '127.0.0.1', port = 0, create = createServer, scheme = 'http' } = {}) {
  const requests = [];
  const server = create(async (req, res) => {
    const at = performance.now();
    const body = await buffer(req).catch(() => Buffer.alloc(0));
    const url = new URL(req.url, 'http://site');
    const query = Object.fromEntries(req.method === 'POST' ? new URLSearchParams(String(body)) : url.searchParams);
    const { method, headers } = req;
    const request = {
      at,
      method,
      headers,
      path: url.pathname,
      url: req.url,
      query,
      body,
      from: req.socket.remoteAddress,
      res,
    };
    requests.push(request);
    const given = await handle(request);
    if (given === false) return;
    const reply =
      typeof given === 'string'
        ? { body: `<!doctype html><meta charset="utf-8">${given}` }
        : (given ?? { status: 404, body: 'Not found' });
    const type = reply.json ? 'application/json' : 'text/html; charset=utf-8';
    res.writeHead(reply.status ?? 200, { 'content-type': type, ...reply.headers });
    res.end(reply.json ? JSON.stringify(reply.json) : reply.body);
  });
  await once(server.listen(port, host), 'listening');
  return {
    url: `${scheme}://${host}:${server.address().port}`,
    requests,
    /** The requests whose path starts like this. */
    asked: (start) => requests.filter(({ path }) => path.startsWith(start)),
    close: () => {
      server.close();
      server.closeAllConnections?.();
    },
  };
}

/** A folder in which the built command line is run, as a user would run it. */
export class Desk {
  dir = mkdtempSync(join(tmpdir(), 'deepcrawl-test-'));
  cleanups = [];

  path(name) {
    return join(this.dir, name);
  }

  write(name, content) {
    mkdirSync(dirname(this.path(name)), { recursive: true });
    writeFileSync(this.path(name), content);
  }

  read(name) {
    return existsSync(this.path(name)) ? readFileSync(this.path(name), 'utf8') : undefined;
  }

  lines(name) {
    return this.read(name)
      ?.split('\n')
      .filter(Boolean)
      .map((line) => JSON.parse(line));
  }

  async site(handle, options) {
    const site = await startSite(handle, options);
    this.cleanups.push(() => site.close());
    return site;
  }

  /** `done` gives `{ code, signal, stdout, stderr }`. `output` grows while it runs. */
  start(args, { env = {}, under = [], script = CLI } = {}) {
    const [program, ...rest] = [...under, process.execPath, script, ...args];
    const outside = { GITHUB_ACTIONS: undefined, GITHUB_STEP_SUMMARY: undefined, FORCE_COLOR: undefined };
    const child = spawn(program, rest, {
      cwd: this.dir,
      env: { ...process.env, ...outside, ...env },
      stdio: ['ignore', 'pipe', 'pipe'],
    });
    const output = { stdout: '', stderr: '' };
    for (const name of Object.keys(output))
      child[name].setEncoding('utf8').on('data', (text) => (output[name] += text));
    this.cleanups.push(() => child.kill('SIGKILL'));
    return { child, output, done: once(child, 'close').then(([code, signal]) => ({ code, signal, ...output })) };
  }

  cli(args, options) {
    return this.start(args, options).done;
  }

  /** Starts `run` on a template, given as YAML or as an object. `done` also gives the `summary`, and the `records`, partial or not, if a file of them was written. */
  startRun(template, { args = [], ...options } = {}) {
    this.write('site.yaml', typeof template === 'string' ? template : JSON.stringify(template, null, 2));
    for (const name of ['summary.json', 'out.partial.jsonl']) rmSync(this.path(name), { force: true });
    const started = this.start(
      ['run', 'site.yaml', '--out', 'out.jsonl', '--summary', 'summary.json', ...args],
      options,
    );
    const done = started.done.then((ended) => ({
      ...ended,
      summary: JSON.parse(this.read('summary.json') ?? '{}'),
      records: this.lines(ended.code === 0 ? 'out.jsonl' : 'out.partial.jsonl'),
    }));
    return { ...started, done };
  }

  run(template, options) {
    return this.startRun(template, options).done;
  }

  async close() {
    for (const cleanup of this.cleanups.toReversed()) await cleanup();
    rmSync(this.dir, { recursive: true, force: true, maxRetries: 5 });
  }
}

export const test = base.extend({
  // oxlint-disable-next-line no-empty-pattern -- Playwright reads a fixture's needs from this pattern.
  desk: async ({}, use) => {
    const desk = new Desk();
    await use(desk);
    await desk.close();
  },
});

/** Options for a command that opens a window. */
export const ON_A_DISPLAY = {
  under: process.platform === 'linux' ? ['xvfb-run', '-a'] : [],
  env: { DEEPCRAWL_BROWSER: undefined, CI: 'true' },
};
