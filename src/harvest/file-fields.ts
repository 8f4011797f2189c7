// Puts a record's files in its fields: their text while it is built, and their paths once it has a key.
import { normalizeEncoding } from '@exodus/bytes/encoding.js';
import { DocumentError, documentText } from '../documents/text.js';
import { header, type Reply } from '../model/http.js';
import type { Fields, Value } from '../model/record.js';
import type { FileField } from '../model/task.js';
import { narrowed, typed } from '../read/value.js';
import { fieldsOf, hasDownload, isWholeText, type Field, type Template } from '../template/template.js';
import type { AssembledRecord } from './record.js';
import type { RecordScope } from './scope.js';

/** Where a file belongs: a field of the record itself, or of an object in one of its lists. */
interface Place {
  name: string;
  values: Fields;
  declared: Record<string, Field>;
  /** What the objects that lead to it say, apart from their files. */
  lineage: Value[][];
}

/** Such as `docket.paper`. */
export const fileFieldName = ({ field, inside = [] }: FileField): string =>
  [field, ...inside.map(([, name]) => name)].join('.');

export function placeOf(template: Template, fields: Fields, { field, inside = [] }: FileField): Place {
  let place: Place = { name: field, values: fields, declared: fieldsOf(template), lineage: [] };
  for (const [item, name] of inside) {
    const values = (place.values[place.name] as Fields[])[item]!;
    const declared = place.declared[place.name]?.fields ?? {};
    const own = Object.entries(declared).filter(([, each]) => !hasDownload(each) && each.source.kind !== 'textOf');
    place = { name, values, declared, lineage: [...place.lineage, own.map(([each]) => values[each] ?? null)] };
  }
  return place;
}

function textOfReply(reply: Reply, { encoding }: Field, signal: AbortSignal | undefined): Promise<string | null> {
  const stated = /charset="?([\w.:-]+)/i.exec(header(reply, 'content-type'))?.[1];
  const options = { encoding: encoding ?? normalizeEncoding(stated ?? '') ?? undefined, signal };
  return documentText(reply.spooled?.path ?? reply.body, options);
}

/** Fills the `textOf` fields. A file that cannot be read is a flaw, and one with no text gives null. */
export async function readTexts(
  { template, outbox, context }: RecordScope,
  record: AssembledRecord,
  known: string[] = [],
): Promise<void> {
  for (const { wanted, reply } of record.files) {
    const { name: fileField, values, declared } = placeOf(template, record.fields, wanted);
    const readers = Object.entries(declared).filter(
      ([name, { source }]) =>
        source.kind === 'textOf' && source.field === fileField && !known.includes(wanted.inside ? wanted.field : name),
    );
    const isCounted = readers.some(([, field]) => isWholeText(field));
    let reading: Promise<string | null> | undefined;
    for (const [name, field] of readers) {
      const label = fileFieldName(wanted).slice(0, -fileField.length) + name;
      const fail = (problem: string): null => {
        (field.optional ? outbox.warnings : record.flaws).push(`${label}: ${problem}`);
        return null;
      };
      if (!reading || field.encoding) reading = textOfReply(reply, field, context.signal);
      const text = await reading.then(
        (read) => {
          if (read === null && !isCounted)
            outbox.warnings.push(`${label}: ${reply.url} has no text, and may be a scan`);
          return read;
        },
        (error: unknown) => {
          if (error instanceof DocumentError) return fail(`${reply.url} ${error.message}`);
          throw error;
        },
      );
      const givesAllMatches = field.many && !wanted.many;
      const found = narrowed(text, field)
        .slice(0, givesAllMatches ? undefined : 1)
        .map((match) => typed(match, field, template, false))
        .map((parsed) => ('value' in parsed ? parsed.value : fail(parsed.problem)));
      // With a list of files, each text keeps the place of its file.
      if (wanted.many) values[name] = [...((values[name] ?? []) as Value[]), found[0] ?? null];
      else values[name] = givesAllMatches ? found : (found[0] ?? null);
    }
  }
}
