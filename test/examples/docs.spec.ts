import { readFileSync, readdirSync } from 'node:fs';
import { expect, test } from './portals.js';

const read = (path) => readFileSync(path, 'utf8');
const blocksOf = (markdown) =>
  [...markdown.matchAll(/^```(\w+)\n(.*?)^```/gms)].map(([, language, text]) => ({ language, text }));

test('each template of forms/ names the schema, and a test runs it', () => {
  const specs = readdirSync('test', { recursive: true, encoding: 'utf8' }).filter((name) => name.endsWith('.spec.ts'));
  const tests = specs.map((name) => read(`test/${name}`)).join();
  for (const name of readdirSync('forms').filter((each) => each.endsWith('.yaml'))) {
    expect(read(`forms/${name}`), name).toMatch(/^# yaml-language-server: \$schema=\.\.\/schema\.json\n/);
    expect(tests.includes(name) || tests.includes(`'${name.replace('.yaml', '')}'`), name).toBe(true);
  }
});

test('each recipe quotes its template word for word', () => {
  const recipes = read('docs/recipes.md').split(/^## /m).slice(1);
  expect(recipes).not.toEqual([]);
  for (const recipe of recipes) {
    const template = read(/forms\/[\w-]+\.yaml/.exec(recipe)[0]);
    for (const { text } of blocksOf(recipe).filter(({ language }) => language !== 'sql'))
      expect(template).toContain(text);
  }
});

test('the tutorial works as typed, and prints what it shows', async ({ portals, desk }) => {
  test.slow();
  const tutorial = read('docs/tutorial.md')
    .replaceAll('http://127.0.0.1:4280', portals.url)
    .replaceAll('20/s', 'unlimited');
  const codes = [];
  let [template, printed] = ['', ''];
  for (const { language, text } of blocksOf(tutorial)) {
    const lines = text.trimEnd().split('\n');
    if (language === 'yaml') desk.write('site.yaml', (template += text));
    if (language === 'text') expect(printed.split('\n')).toEqual(expect.arrayContaining(lines));
    if (language !== 'sh') continue;
    printed = '';
    for (const [program, ...args] of lines.map((line) => line.split(' '))) {
      if (program === 'curl') {
        await portals.post(new URL(args.at(-1)).pathname);
        continue;
      }
      const { code, stdout, stderr } = await desk.cli(args);
      codes.push(code);
      printed += stdout + stderr;
    }
  }
  // Only the last run, after the redesign, fails.
  expect(codes.filter(Boolean)).toEqual([5]);
  expect(codes.at(-1)).toBe(5);
});
