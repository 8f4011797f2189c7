// `npm run bench` runs every benchmark, and `npm run bench NAME...` those that are named.
import { spawnSync } from 'node:child_process';
import { readdirSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { fileURLToPath } from 'node:url';

const known = readdirSync(new URL('.', import.meta.url)).flatMap(
  (file) => /^(?!main\.)([\w-]+)\.js$/.exec(file)?.[1] ?? [],
);
const names = process.argv.length > 2 ? process.argv.slice(2) : known;
const unknown = names.find((name) => !known.includes(name));
if (unknown) {
  console.error(`No benchmark is called ${unknown}. There are: ${known.join(', ')}`);
  process.exit(2);
}

console.log(`Node ${process.version}, ${process.arch}, ${availableParallelism()} cores`);
for (const name of names) {
  console.log(`\n== ${name}`);
  const { status } = spawnSync(process.execPath, [fileURLToPath(new URL(`${name}.js`, import.meta.url))], {
    stdio: 'inherit',
  });
  if (status !== 0) process.exitCode = 1;
}
