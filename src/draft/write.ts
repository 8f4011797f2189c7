import { Scalar, stringify } from 'yaml';
import { ITEM, type Entry } from './entry.js';

const LONGEST_NOTE = 160;
const LONGEST_LINE = 120;

/** A site's words must not end a comment, nor move a terminal's cursor. */
export const oneLine = (text: string): string => text.replace(/[\s\p{Cc}]+/gu, ' ').trim();

function scalar(value: unknown, inFlow: boolean): string {
  const node = new Scalar(value);
  if (typeof value === 'string' && /[\\"]/.test(value)) node.type = 'QUOTE_SINGLE';
  if (typeof value === 'string' && /[\p{Cc}\u2028\u2029]/u.test(value)) return JSON.stringify(value);
  const options = { lineWidth: 0, blockQuote: false, collectionStyle: 'flow', flowCollectionPadding: false } as const;
  return inFlow ? stringify([node], options).trimEnd().slice(1, -1) : stringify(node, options).trimEnd();
}

/** A value on one line. */
function flow(value: unknown, inFlow = false): string {
  if (Array.isArray(value)) return `[${value.map((item) => flow(item, true)).join(', ')}]`;
  if (typeof value !== 'object' || value === null) return scalar(value, inFlow);
  return `{ ${Object.entries(value)
    .map(([key, inner]) => `${scalar(key, true)}: ${flow(inner, true)}`)
    .join(', ')} }`;
}

/** A map with nothing but comments under it would be empty. */
const isAllOff = ({ off, entries }: Entry): boolean => off === true || (entries?.every(isAllOff) ?? false);

function linesOf(entry: Entry, indent: string, isUnderOff: boolean): string[] {
  const { key, value, entries, guess, secret } = entry;
  const written = entries ? '' : ` ${flow(secret ? `\${env.${secret}}` : value)}`;
  // A template has no way to write `${` as plain text, and a site must not get to name a variable or a secret.
  const isOff = isUnderOff || (!secret && written.includes('${')) || isAllOff(entry);
  const said = oneLine([guess ? 'guess' : [], entry.note ?? []].flat().join(': '));
  const note = said.length > LONGEST_NOTE ? `${said.slice(0, LONGEST_NOTE)}…` : said;
  const line = `${indent}${isOff ? '# ' : ''}${key === ITEM ? '-' : `${flow(key)}:`}${written}`;
  const noted = line.length + note.length < LONGEST_LINE ? [`${line}  # ${note}`] : [`${indent}# ${note}`, line];
  const head = note ? noted : [line];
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
