import { execFile } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { promisify } from 'node:util';
import { parse } from 'yaml';
import { CLI, expect, test } from '../support/harness.js';

const read = (file) => parse(readFileSync(file, 'utf8'), { merge: true });

/** A job's deepcrawl command lines, with this build in the place of the installed one. */
function commandsOf({ steps }) {
  const program = /(npx |node_modules\/\.bin\/)deepcrawl/;
  const lines = steps.map(({ run = '' }) => run).filter((line) => line.includes('deepcrawl'));
  for (const line of lines) expect(line).toMatch(program);
  return lines.map((line) => line.replace(program, '"$NODE" "$CLI"'));
}

/** Rejects at the first command that does not exit 0. */
async function runJob(desk, job, variables = {}) {
  const env = {
    ...process.env,
    GITHUB_ACTIONS: '',
    GITHUB_STEP_SUMMARY: '',
    GITHUB_OUTPUT: desk.path('step-outputs'),
    NODE: process.execPath,
    CLI,
    ...variables,
  };
  for (const line of commandsOf(job)) await promisify(execFile)('bash', ['-ec', line], { cwd: desk.dir, env });
}

async function serveTemplate(desk) {
  const site = await desk.site(({ path, query }) => {
    if (path === '/') return '<form action="/find"><label>Name <input name="q"></label><button>Search</button></form>';
    if (path === '/find') return `<li><b>${query.q}</b> <a href="/${query.q}.txt">File</a>`;
    return path === '/robots.txt' ? undefined : { headers: { 'content-type': 'text/plain' }, body: path };
  });
  const fields = { id: 'b', file: { select: 'a', download: true } };
  const form = { fields: { Name: ['a', 'b', 'c', 'd'] } };
  desk.write(
    'site.yaml',
    JSON.stringify({ start: site.url, form, results: { rows: 'li', key: 'id', fields }, pace: { rate: 'unlimited' } }),
  );
}

const pathsOf = ({ steps }, action) =>
  steps
    .find(({ uses }) => uses?.startsWith(`actions/${action}@`))
    .with.path.trim()
    .split('\n');

/** The records are all there, and their downloads lie in a folder that the job keeps. */
function expectData(desk, kept) {
  const files = desk
    .read('data/site.csv')
    .trim()
    .split(/\r?\n/)
    .slice(1)
    .map((line) => line.split(',')[1]);
  expect(files.map((file) => desk.read(file))).toEqual(['/a.txt', '/b.txt', '/c.txt', '/d.txt']);
  for (const file of files) expect(kept).toContain(file.replace(/\/[^/]+$/, ''));
}

test("the nightly workflow's commands harvest a site and report on it", async ({ desk }) => {
  const { scrape } = read('examples/nightly.yml').jobs;
  await serveTemplate(desk);
  await runJob(desk, scrape);
  expectData(desk, pathsOf(scrape, 'cache/save'));
  expect(desk.read(pathsOf(scrape, 'upload-artifact')[0])).toContain('site: complete');
});

test('the nightly workflow takes a pause for success, and any other stop for failure', async ({ desk }) => {
  const steps = read('examples/nightly.yml').jobs.scrape.steps.filter(({ id }) => id === 'scrape');
  await serveTemplate(desk);
  await runJob(desk, { steps: steps.map(({ run }) => ({ run: run.replace('--for 5h', '--for 1ms') })) });
  expect(desk.read('step-outputs')).toBe('code=6\n');
  desk.write('site.yaml', 'start: nowhere');
  await expect(runJob(desk, { steps })).rejects.toMatchObject({ code: 2 });
});

test("the sharded workflow's commands give the same", async ({ desk }) => {
  const { shard, merge } = read('examples/nightly-sharded.yml').jobs;
  await serveTemplate(desk);
  for (const I of ['1', '2']) await runJob(desk, shard, { I, N: '2' });
  await runJob(desk, merge);
  expectData(desk, pathsOf(shard, 'upload-artifact'));
  expect(desk.read('reports/merged.html')).toContain('site: complete');
});

test('each job saves what it restores and uploads whatever the verdict, but commits only after success', () => {
  const jobs = ['nightly', 'nightly-sharded'].flatMap((name) => Object.values(read(`examples/${name}.yml`).jobs));
  const crawling = jobs.filter(({ steps }) => steps.some(({ run }) => run?.includes('deepcrawl')));
  expect(crawling).toHaveLength(3);
  for (const job of crawling) {
    expect(pathsOf(job, 'cache/save')).toEqual(pathsOf(job, 'cache/restore'));
    for (const { uses = '', run = '', if: condition, 'continue-on-error': excused } of job.steps) {
      if (/cache\/save|upload-artifact/.test(uses)) expect(condition).toMatch(/^always\(\)/);
      if (run.includes('git push')) expect([undefined, "steps.scrape.outputs.code == '0'"]).toContain(condition);
      expect(excused).toBeUndefined();
    }
  }
});

test('compose.yaml publishes no port, and its commands are ones that deepcrawl takes', async ({ desk }) => {
  const { services } = read('compose.yaml');
  expect(Object.values(services).filter(({ ports }) => ports)).toEqual([]);
  await serveTemplate(desk);
  const { worker, coordinator } = services;
  for (const words of [worker.command, [...coordinator.entrypoint.slice(3), 'site.yaml']]) {
    // The address is checked after the command line, and before anything is connected to.
    const { stderr } = await desk.cli(words.map((word) => word.replace(/redis:\/\/.*/, 'nowhere')));
    expect(stderr).toContain('--queue must be a redis://');
  }
});
