import { existsSync, realpathSync } from 'node:fs';
import { dirname, isAbsolute, join, relative } from 'node:path';
import { readText } from './inputs.js';
import { refusal } from './problems.js';
import { objectSource, yamlSource, type Path, type Source } from './source.js';

const MOST_TEMPLATE_MEGABYTES = 1;
const MOST_TEMPLATES = 20;
/** In place of a value, it takes an inherited key away. */
const REMOVED = '~';

/** Keys of which a map has only one, by where such maps stand. Setting one takes the inherited one away. */
const RIVALS: [where: RegExp, keys: string[]][] = [
  [/^pages$/, ['next', 'numbers', 'more', 'scroll']],
  [/^detail$/, ['link', 'url']],
  [
    /^results\ntotal$|^(results|detail)(\nfields\n[^\n]*)+$/,
    ['select', 'column', 'label', 'input', 'value', 'page', 'hook', 'textOf'],
  ],
];

type YamlMap = Record<string, unknown>;

const isMap = (value: unknown): value is YamlMap => typeof value === 'object' && !Array.isArray(value);
const valueAt = (data: unknown, key: PropertyKey): unknown =>
  isMap(data) && Object.hasOwn(data, key) ? data[key as string] : undefined;

function merged(base: unknown, own: unknown, path: string[]): unknown {
  if (!isMap(base) || !isMap(own)) return own;
  const rivals = RIVALS.find(([where]) => where.test(path.join('\n')))?.[1] ?? [];
  const setsRival = rivals.some((key) => Object.hasOwn(own, key));
  const keys = new Set([...Object.keys(base), ...Object.keys(own)]);
  return Object.fromEntries(
    [...keys].flatMap((key) => {
      if (!Object.hasOwn(own, key)) return setsRival && rivals.includes(key) ? [] : [[key, base[key]]];
      const inherited = valueAt(base, key);
      const isRemoved = own[key] === REMOVED && inherited !== undefined;
      return isRemoved ? [] : [[key, merged(inherited, own[key], [...path, key])]];
    }),
  );
}

function extended(base: Source, own: Source): Source {
  const { name: _name, extends: _extends, ...inherited } = base.data as YamlMap;
  function ownerOf(path: Path): Source {
    let ofBase: unknown = inherited;
    let ofOwn = own.data;
    // A path may hold an index where one map stands for a list of them.
    for (const key of path.filter((each) => typeof each === 'string')) {
      ofBase = valueAt(ofBase, key);
      ofOwn = valueAt(ofOwn, key);
      if (ofOwn === undefined && ofBase !== undefined) return base;
      if (!isMap(ofOwn) || !isMap(ofBase)) return own;
    }
    return own;
  }
  return {
    data: merged(inherited, own.data, []),
    placeOf: (path) => ownerOf(path).placeOf(path),
    fileOf: (path) => ownerOf(path).fileOf(path),
    isCommented: (path) => ownerOf(path).isCommented(path),
  };
}

/** A template's data on top of those that it extends. `children` are the files that have led to it. */
export function sourceOf(given: string | object, children: string[] = []): Source {
  const file = typeof given === 'string' ? given : undefined;
  const source =
    file === undefined ? objectSource(given as object) : yamlSource(readText(file, MOST_TEMPLATE_MEGABYTES), file);
  if (!isMap(source.data))
    throw refusal(source, [{ path: [], message: 'a template is a map of keys, such as `start:` and `results:`' }]);
  const named = valueAt(source.data, 'extends');
  if (named === undefined) return source;

  const refuse = (message: string): Error => refusal(source, [{ path: ['extends'], message }]);
  if (typeof named !== 'string' || named === '') throw refuse('`extends` must be the name of one file');
  if (named.includes('${')) throw refuse('`extends` cannot hold a variable, as it is read before them');
  const base = isAbsolute(named) ? named : join(dirname(file ?? '.'), named);
  if (!existsSync(base)) throw refuse(`there is no file ${base}`);
  const chain = file === undefined ? children : [...children, file];
  if (chain.some((each) => realpathSync(each) === realpathSync(base)))
    throw refuse(`\`extends\` goes round in a loop: ${[...chain, base].join(' extends ')}`);
  if (chain.length >= MOST_TEMPLATES) throw refuse(`\`extends\` goes through more than ${MOST_TEMPLATES} templates`);
  return extended(sourceOf(base, chain), source);
}

/** A file is found beside the template that names it. This restates inherited names from the folder of `file`. */
export function rebaseFiles(data: unknown, source: Source, file: string | undefined): void {
  const formFields = valueAt(valueAt(data, 'form'), 'fields');
  const ofFields = Object.keys(isMap(formFields) ? formFields : {}).map((name) => ['form', 'fields', name, 'file']);
  for (const path of [['hooks'], ['ca'], ['proxies', 'file'], ...ofFields]) {
    const holder = path.slice(0, -1).reduce(valueAt, data);
    const named = valueAt(holder, path.at(-1)!);
    const owner = source.fileOf(path);
    if (typeof named !== 'string' || named === '' || isAbsolute(named) || owner === file) continue;
    (holder as YamlMap)[path.at(-1)!] = relative(dirname(file ?? '.'), join(dirname(owner!), named));
  }
}
