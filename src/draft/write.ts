import { Document, visit } from 'yaml';
import { ITEM, type Entry } from './plan.js';

const LONGEST_NOTE = 160;
const LONGEST_LINE = 120;

/** A site's words must not end a comment, nor move a terminal's cursor. */
export const oneLine = (text: string): string => text.replace(/[\s\p{Cc}]+/gu, ' ').trim();

function flow(value: unknown): string {
  const document = new Document(value, { flow: true, aliasDuplicateObjects: false });
  visit(document, {
    Scalar(_, scalar) {
      if (typeof scalar.value !== 'string') return;
      if (/[\p{Cc}\u2028\u2029]/u.test(scalar.value)) scalar.type = 'QUOTE_DOUBLE';
      else if (/[\\"]/.test(scalar.value)) scalar.type = 'QUOTE_SINGLE';
    },
  });
  const text = document
    .toString({ lineWidth: 0, blockQuote: false, doubleQuotedAsJSON: true, flowCollectionPadding: true })
    .trimEnd();
  return Array.isArray(value) ? text.replace(/^\[ (.*) \]$/, '[$1]') : text;
}

function linesOf(entry: Entry, indent: string, isUnderOff: boolean): string[] {
  const { key, value, entries, guess, secret } = entry;
  const written = entries ? '' : ` ${flow(secret ? `\${env.${secret}}` : value)}`;
  // A template has no way to write `${` as plain text, and a site must not get to name a variable or a secret.
  const isOff =
    isUnderOff ||
    entry.off === true ||
    (!secret && written.includes('${')) ||
    (entries?.every((each) => each.off) ?? false);
  const said = oneLine([guess ? 'guess' : [], entry.note ?? []].flat().join(': '));
  const note = said.length > LONGEST_NOTE ? `${said.slice(0, LONGEST_NOTE)}…` : said;
  const line = `${indent}${isOff ? '# ' : ''}${key === ITEM ? ITEM : `${flow(key)}:`}${written}`;
  const head = !note
    ? [line]
    : line.length + note.length < LONGEST_LINE
      ? [`${line}  # ${note}`]
      : [`${indent}# ${note}`, line];
  return [...head, ...(entries ?? []).flatMap((inner) => linesOf(inner, `${indent}  `, isOff))];
}

/** A template as YAML: `preface` as comments, then each section with a blank line before it. */
export function writeTemplate(preface: string[], sections: Entry[][]): string {
  const blocks = sections.map((entries) =>
    entries.filter((entry) => entry.entries?.length !== 0).flatMap((entry) => linesOf(entry, '', false)),
  );
  const all = [preface.map((line) => `# ${oneLine(line)}`), ...blocks].filter((lines) => lines.length > 0);
  return `${all.map((lines) => lines.join('\n')).join('\n\n')}\n`;
}
