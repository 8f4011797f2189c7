import { mkdirSync, readdirSync } from 'node:fs';
import { expect, test } from '../support/harness.js';

test('demo prints the first records and the verdict, and leaves nothing behind', async ({ desk }) => {
  mkdirSync(desk.path('tmp'));
  const { code, stdout, stderr } = await desk.cli(['demo'], { env: { TMPDIR: desk.path('tmp') } });
  expect(code, stderr).toBe(0);
  expect(stdout).toMatch(/^permit +issued .*\n─.*\nP-1001 +2024-01-02 /);
  expect(stdout.match(/^P-\d+/gm)).toHaveLength(10);
  expect(stderr).toContain('site: complete, 90 records');
  expect(stderr).toContain('deepcrawl demo --serve');
  expect(readdirSync(desk.dir)).toEqual(['tmp']);
  expect(readdirSync(desk.path('tmp')).filter((name) => name.startsWith('deepcrawl'))).toEqual([]);
});

test('demo --serve keeps every listed portal up until it is stopped', async ({ desk }) => {
  const { child, output, done } = desk.start(['demo', '--serve', '--port', '0']);
  await expect.poll(() => output.stderr, { timeout: 60_000 }).toContain('Ctrl+C');
  const [, site] = /--var site=(\S+)/.exec(output.stderr);
  const directory = await (await fetch(`${site}/portals`)).text();
  const paths = [...directory.matchAll(/<td><a href="([^"]+)"/g)].map(([, path]) => path);
  expect(paths.length).toBeGreaterThan(10);
  for (const path of paths) expect((await fetch(site + path)).status, path).toBe(200);
  child.kill('SIGINT');
  expect((await done).code).toBe(0);
});

test('demo --serve says when its port is taken or is none', async ({ desk }) => {
  const { port } = new URL((await desk.site(() => 'taken')).url);
  expect(await desk.cli(['demo', '--serve', '--port', port])).toMatchObject({
    code: 1,
    stderr: `port ${port} is in use, perhaps by another demo. Choose another with --port.\n`,
  });
  expect(await desk.cli(['demo', '--serve', '--port', '70000'])).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('at most 65535'),
  });
});
