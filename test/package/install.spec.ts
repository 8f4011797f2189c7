import { execFileSync } from 'node:child_process';
import { cpSync, readFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { expect, test } from '../support/harness.js';
import { startRegister } from '../support/register.js';

const SQLITE = 'node_modules/better-sqlite3';

test('the tarball holds only what users need, and works as a command and as a typed library', async ({ desk }) => {
  test.setTimeout(300_000);
  const inDesk = (program, ...args) => execFileSync(program, args, { cwd: desk.dir, encoding: 'utf8', stdio: 'pipe' });
  const [{ filename, files }] = JSON.parse(
    execFileSync('npm', ['pack', '--json', '--ignore-scripts', '--pack-destination', desk.dir], { stdio: 'pipe' }),
  );
  const tops = new Set(files.map(({ path }) => /^(dist\/)?[^/]+/.exec(path)[0]));
  expect(tops).toEqual(
    new Set([
      'CHANGELOG.md',
      'LICENSE',
      'README.md',
      'dist/fixtures',
      'dist/src',
      'docs',
      'examples',
      'forms',
      'package.json',
      'schema.json',
    ]),
  );

  // SQLite takes minutes to compile where no built copy can be downloaded, so the checkout lends its own.
  const { version } = JSON.parse(readFileSync(`${SQLITE}/package.json`, 'utf8'));
  desk.write('package.json', '{ "type": "module" }');
  inDesk(
    'npm',
    'install',
    '--ignore-scripts',
    '--prefer-offline',
    '--no-audit',
    '--no-fund',
    `./${filename}`,
    `better-sqlite3@${version}`,
    '@types/node@20',
  );
  cpSync(SQLITE, desk.path(SQLITE), { recursive: true });
  expect(inDesk(desk.path('node_modules/.bin/deepcrawl'), 'demo').split('\n').length).toBeGreaterThan(4);

  const site = await startRegister(desk);
  desk.write(
    'job.ts',
    `import { run, type Fields, type Summary, type Template } from 'deepcrawl';
    const template: Template = ${JSON.stringify(site.template())};
    const job = run(template, { out: [] });
    const promise: Promise<Summary> = job;
    export function mistakes(): void {
      // @ts-expect-error
      run({ strat: 5 });
      // @ts-expect-error
      run({ start: 'x', pace: { rat: '1/s' } });
      // @ts-expect-error
      job.on('progres', () => {});
    }
    const records: Fields[] = [];
    for await (const record of job) records.push(record);
    const { status }: Summary = await promise.finally(() => {});
    console.log(status, records.length);`,
  );
  inDesk(
    resolve('node_modules/.bin/tsc'),
    '--strict',
    '--skipLibCheck',
    '--module',
    'nodenext',
    '--target',
    'es2023',
    '--types',
    'node',
    'job.ts',
  );
  const { stdout, stderr } = await desk.start([], { script: 'job.js' }).done;
  expect([stdout, stderr]).toEqual(['complete 8\n', '']);
});
