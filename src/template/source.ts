import { LineCounter, isAlias, isMap, isScalar, isSeq, parseDocument, type Node } from 'yaml';
import { UsageError, messageOf } from '../model/halt.js';

export type Path = readonly PropertyKey[];

const MOST_DEPTH = 64;
const MOST_ALIASES = 1000;

/** A template's data, with every scalar as text, and the way back from a path to its place. */
export interface Source {
  data: unknown;
  /** `file:line:column` of the key or item at `path`, or of the nearest thing around it. */
  placeOf(path: Path): string;
  /** The file in which that stands. */
  fileOf(path: Path): string | undefined;
  /** Whether the value at `path` was swallowed by a comment, as an unquoted `#id` is. */
  isCommented(path: Path): boolean;
}

function asText(value: unknown, name: string, depth = 0): unknown {
  if (depth > MOST_DEPTH) throw new UsageError(`${name}  the template nests deeper than ${MOST_DEPTH} levels`);
  if (Array.isArray(value)) return value.map((item) => asText(item, name, depth + 1));
  if (value instanceof Date) return value.toISOString().slice(0, 10);
  if (typeof value !== 'object' || value === null) return String((value as string | null) ?? '');
  const entries = Object.entries(value).filter(([, inner]) => inner !== undefined);
  return Object.fromEntries(entries.map(([key, inner]) => [key, asText(inner, name, depth + 1)]));
}

export function objectSource(template: object): Source {
  return {
    data: asText(template, 'template'),
    placeOf: () => 'template',
    fileOf: () => undefined,
    isCommented: () => false,
  };
}

export function yamlSource(yaml: string, file: string): Source {
  const lineCounter = new LineCounter();
  // Text that was copied from a web page has no-break spaces where it seems to have plain ones.
  const text = yaml.replace(/\r(?!\n)/g, '\n').replaceAll('\u00A0', ' ');
  const at = (offset: number): string => `${file}:${Object.values(lineCounter.linePos(offset)).join(':')}`;
  // The failsafe schema keeps 01234, no and 1.10 as they were typed.
  const document = parseDocument(text, { schema: 'failsafe', merge: true, lineCounter, prettyErrors: false });
  const [error] = document.errors;
  if (error?.code === 'RESOURCE_EXHAUSTION')
    throw new UsageError(`${file}  the template nests deeper than ${MOST_DEPTH} levels`);
  if (error) {
    const line = text.slice(text.lastIndexOf('\n', error.pos[0] - 1) + 1).split('\n', 1)[0]!;
    const hint = /[{[,].*\s#\S|[{[].*\$\{|: .*: |: [*@`%]|[{[].*\w\[/.test(line)
      ? '. Put quotes round a value that holds #, ${...}, [ or a colon'
      : '';
    throw new UsageError(`${at(error.pos[0])}  this is not valid YAML: ${error.message}${hint}`);
  }
  const spaced = /^[ ]*\u3000/m.exec(text);
  if (spaced) throw new UsageError(`${at(spaced.index)}  this line is indented with a wide space; use plain spaces`);

  function offsetOf(path: Path): number {
    let node: unknown = document.contents;
    let offset = 0;
    for (const key of path) {
      if (isAlias(node)) node = node.resolve(document);
      const pair = isMap(node) ? node.items.find((item) => isScalar(item.key) && item.key.value === key) : undefined;
      const mark = (pair ? pair.key : isSeq(node) ? node.items[Number(key)] : undefined) as Node | undefined;
      if (!mark?.range) continue;
      offset = mark.range[0];
      node = pair ? pair.value : mark;
    }
    return offset;
  }

  let data: unknown;
  try {
    data = document.toJS({ maxAliasCount: MOST_ALIASES });
  } catch (cause) {
    throw new UsageError(
      `${file}  the template's aliases cannot be expanded (at most ${MOST_ALIASES}): ${messageOf(cause)}`,
    );
  }
  return {
    data: asText(data, file),
    placeOf: (path) => at(offsetOf(path)),
    fileOf: () => file,
    isCommented: (path) => /^[^\n#]*:\s+#\S/.test(text.slice(offsetOf(path), offsetOf(path) + 500)),
  };
}
