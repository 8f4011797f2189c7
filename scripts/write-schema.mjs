// Writes schema.json, and from it the TypeScript type of a template. With --check, it fails if either is out of date.
import { execFileSync } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { templateSchema } from 'deepcrawl';

const TYPE_FILE = 'src/template/written.ts';
const SCALAR = 'string | number | boolean';

const nameOf = (reference) => `Part${reference.replace(/\D/g, '')}`;

function membersOf({ properties, required = [] }) {
  return Object.entries(properties).map(([key, inner]) => {
    const comment = inner.description ? `/** ${inner.description.replaceAll('*/', '*\\/')} */\n` : '';
    return `${comment}${JSON.stringify(key)}${required.includes(key) ? '' : '?'}: ${typeOf(inner)};`;
  });
}

function typeOf(node) {
  if (node.$ref) return nameOf(node.$ref);
  if (node.allOf) return node.allOf.map(typeOf).join(' & ');
  if (node.anyOf) return node.anyOf.map(typeOf).join(' | ').replaceAll(SCALAR, 'Scalar');
  // A variable may stand for any value, so the choices are suggestions.
  if (node.enum) return [...node.enum.map((choice) => JSON.stringify(choice)), '(string & {})'].join(' | ');
  if (node.type === 'array') return `readonly (${typeOf(node.items)})[]`;
  if (node.properties) return `{\n${membersOf(node).join('\n')}\n}`;
  if (node.type === 'object') return `{ [name: string]: ${typeOf(node.additionalProperties)} }`;
  return [node.type ?? 'unknown'].flat().join(' | ').replace(SCALAR, 'Scalar');
}

const schema = await templateSchema();
const source = [
  '// Written by `npm run schema`. Change the schema, and not this file.',
  `type Scalar = ${SCALAR};`,
  ...Object.entries(schema.definitions ?? {}).map(([name, node]) => `type ${nameOf(name)} = ${typeOf(node)};`),
  `/** A template as it is written, with the keys of its YAML file. */\nexport interface WrittenTemplate ${typeOf(schema)}`,
].join('\n\n');
const files = {
  'schema.json': `${JSON.stringify(schema, null, 1)}\n`,
  [TYPE_FILE]: execFileSync('npx', ['oxfmt', '--stdin-filepath', TYPE_FILE], { input: source, encoding: 'utf8' }),
};
for (const [path, content] of Object.entries(files)) {
  if (!process.argv.includes('--check')) writeFileSync(path, content);
  else if (readFileSync(path, 'utf8') !== content) throw new Error(`${path} is out of date. Run \`npm run schema\``);
}
