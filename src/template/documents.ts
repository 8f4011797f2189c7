// The fields that hold files, the text of files, or a table of their own.
import { didYouMean } from './nearest.js';
import type { Problem } from './problems.js';
import type { Path } from './source.js';
import { fieldsOf, hasDownload, type Field, type Template } from './template.js';

const TABLE_NAME = /^[\p{L}\p{N}_][\p{L}\p{M}\p{N}_ -]{0,59}$/u;
/** `records` is the main table of SQLite, which keeps `sqlite_` for itself, and NAME.partial.csv is a run with gaps. */
const TAKEN_NAME = /^(records|partial|sqlite_.*|_deepcrawl.*)$/i;

interface Declared {
  path: Path;
  field: Field;
  /** The fields of the same record, or of the same object of a list. */
  beside: Record<string, Field>;
  isNested: boolean;
}

function declared(template: Template): Declared[] {
  const under = (path: Path, fields: Record<string, Field> = {}, isNested = false): Declared[] =>
    Object.entries(fields).flatMap(([name, field]) => [
      { path: [...path, 'fields', name], field, beside: isNested ? fields : fieldsOf(template), isNested },
      ...under([...path, 'fields', name], field.fields, true),
    ]);
  const ofDetails = template.details.flatMap(({ fields }, at) => under(['detail', at], fields));
  return [...under(['results'], template.results?.fields), ...ofDetails];
}

/** The texts of a list of files are a list too, whether or not the template says `many`. */
export function markTextLists(template: Template): void {
  for (const { field, beside } of declared(template))
    if (field.source.kind === 'textOf' && beside[field.source.field]?.many) field.many = true;
}

export const readsText = ({ source, fields = {} }: Field): boolean =>
  source.kind === 'textOf' || Object.values(fields).some(readsText);

function textProblem(name: string, { beside }: Declared): string | undefined {
  if (beside[name]?.download) return undefined;
  if (beside[name]) return `\`textOf\` needs a file, so "${name}" needs \`download: true\``;
  const downloads = Object.keys(beside).filter((other) => beside[other]!.download);
  const hint = didYouMean(name, downloads) || ` There are: ${downloads.join(', ') || 'none'}.`;
  return `no download beside this field is called "${name}".${hint}`;
}

function tableProblem(name: string, { beside, isNested }: Declared, { results }: Template): string | undefined {
  if (isNested) return '`table` cannot stand inside another list; there it stays nested';
  if (results!.key.length === 0) return '`table` needs `results.key`, which ties its rows to their records';
  if (results!.key.includes(name)) return 'a field of the key cannot be a `table`';
  if (!TABLE_NAME.test(name))
    return `"${name}" names a file and a table, so use at most 60 letters, digits, spaces, _ and -`;
  const isTwin = (other: string): boolean => other !== name && other.toLowerCase() === name.toLowerCase();
  const hasTwin = Object.keys(beside).some((other) => beside[other]!.table && isTwin(other));
  return hasTwin || TAKEN_NAME.test(name) ? `a table cannot be called "${name}", as that name is taken` : undefined;
}

export function* documentProblems(template: Template): Generator<Problem> {
  for (const each of declared(template)) {
    const { path, field, beside } = each;
    const name = String(path.at(-1));
    const ofText = field.source.kind === 'textOf' && textProblem(field.source.field, each);
    if (ofText) yield { path: [...path, 'textOf'], message: ofText };
    const ofTable = field.table && tableProblem(name, each, template);
    if (ofTable) yield { path: [...path, 'table'], message: ofTable };
    const isFallback = beside[name] !== field;
    if (isFallback && (readsText(field) || (field.table && !beside[name]!.table)))
      yield {
        path,
        message: `an earlier field is called "${name}" too, so this one cannot have \`textOf\` or \`table\``,
      };
  }
  for (const name of template.results?.key ?? []) {
    const field = fieldsOf(template)[name];
    if (field?.source.kind === 'fetchedAt')
      yield { path: ['results', 'key'], message: 'the key cannot be `page: fetchedAt`, which differs in every run' };
    if (field && (hasDownload(field) || readsText(field)))
      yield {
        path: ['results', 'key'],
        message: 'the key cannot be a download or its text, since files are named by key',
      };
  }
}
