import { execFile } from 'node:child_process';
import { once } from 'node:events';
import { writeFile } from 'node:fs/promises';
import { createServer } from 'node:http';
import { fileURLToPath } from 'node:url';
import { expect, test } from '@playwright/test';

const BIN = process.env.DEEPCRAWL_BIN ?? fileURLToPath(new URL('../../dist/src/cli/main.js', import.meta.url));
const row = (id) => `<tr><td>P-${id}<td>Owner number ${id}<td>New roof at ${id} Mill Lane`;
const PAGE = `<base href="https://permits.example/"><title>Permits \u001B[2J</title>
  <form action=/find><input type=hidden name=token><label>Owner <input name=q></label>
    <label>County <select name=c><option value="">All<option>Kent</select></label><button>Search</button></form>
  <table><tr><th>Permit<th>Owner<th>Work${[1, 2, 3, 4].map(row).join('')}</table><a href="?page=2">Next</a>`;

function inspect(...args) {
  return new Promise((resolve) => {
    execFile(process.execPath, [BIN, 'inspect', ...args], (error, stdout, stderr) =>
      resolve({ code: error?.code ?? 0, stdout, stderr, lines: () => stdout.trim().split('\n').map(JSON.parse) }),
    );
  });
}

async function saved(name, content) {
  const path = test.info().outputPath(name);
  await writeFile(path, content);
  return path;
}

test('a file is reported as JSON, and a bad input costs only itself', async () => {
  const inputs = [
    'missing.html',
    await saved('page.html', PAGE),
    await saved('a.pdf', '%PDF-1.7'),
    '.',
    'ftp://127.0.0.1/',
  ];
  const { code, stderr, lines } = await inspect(...inputs, '--json');
  expect(lines()).toMatchObject([
    { input: 'missing.html', status: 'invalid', error: 'no such file or directory' },
    {
      forms: [
        {
          kind: 'search',
          fields: [
            { name: 'q', label: 'Owner', role: 'query' },
            { name: 'c', label: 'County', role: 'filter', options: ['Kent'] },
          ],
        },
      ],
      lists: [{ count: 4 }],
      next: { href: 'https://permits.example/?page=2', text: 'Next' },
    },
    { error: 'not an HTML file' },
    { error: 'not a regular file' },
    { error: 'not an http or https address' },
  ]);
  expect(stderr).toContain('missing.html: no such file');
  expect(code).toBe(2);
});

test('the summary is plain text, whatever the page holds', async () => {
  const { code, stdout } = await inspect(await saved('page.html', PAGE));
  expect(stdout).toMatch(
    /Form: search, button "Search"\n +Owner +q +query +text\n +County +c +filter +options: Kent\n/,
  );
  expect(stdout).toContain('Pager: next at text="Next"');
  expect(stdout).not.toContain('\u001B');
  expect(code).toBe(0);
});

test('an address is read after its scripts, within robots.txt, and nothing is submitted', async () => {
  const requested = [];
  const server = createServer(({ url }, response) => {
    requested.push(url);
    if (url === '/robots.txt') return void response.end('User-agent: *\nDisallow: /private');
    response.setHeader('content-type', 'text/html');
    response.end(`<body><script>document.body.innerHTML = '<form action=/find><input name=q></form>'</script>`);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const site = `http://127.0.0.1:${server.address().port}`;
  const { code, lines } = await inspect(`${site}/private`, `${site}/open`, '--json').finally(() => server.close());
  expect(lines()).toMatchObject([{ status: 'blocked' }, { forms: [{ kind: 'search' }] }]);
  expect(requested.filter((url) => url !== '/favicon.ico')).toEqual(['/robots.txt', '/open']);
  expect(code).toBe(4);
});
