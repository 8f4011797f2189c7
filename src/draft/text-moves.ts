import { shareOf } from '../detect/lists/spec.js';
import { resemblance } from '../detect/lists/repair-fields.js';
import { textOf } from '../dom/text.js';
import { descendants } from '../dom/tree.js';
import { words } from '../text/words.js';
import { ITEM, type Entry } from './entry.js';
import { fixed, withMove, type Move } from './move.js';
import { differ, textsOf, type Opening, type Probe, type Prober } from './prober.js';
import { valuesIn, type RowReader } from './records.js';
import type { Named } from './search-form.js';
import { commonWords, siteWords } from './site-words.js';

/** Common starts of names and words, by length. */
const STARTS = [['a'], ['ma', 'co'], ['mar', 'con']];
const LEAST_LENGTH = /(\d|two|three)\s*(?:or more )?(?:char|letter|zeichen|buchstaben|caract|lettre|letras|个字|文字)/i;
/** What most databases hold under a label. */
const USUAL_VALUES: [label: RegExp, values: string[]][] = [
  [/surname|(last|family) name|owner|author|applicant|party/i, ['smith', 'johnson']],
  [/(first|given) name/i, ['john', 'mary']],
  [/company|business|entity|organi[sz]ation/i, ['services', 'group']],
  [/street|address/i, ['main', 'park']],
  [/^state$/i, ['California', 'Texas', 'CA']],
  [/企业|公司|单位/, ['公司']],
];
/** Text that no site should find. */
export const NONSENSE = 'zqxjkvw';
const WILDCARDS = ['%', '*'];

function leastLength(box: Named, said: string): number {
  const stated = LEAST_LENGTH.exec(said)?.[1]?.toLowerCase() ?? box.element.attribs.minlength ?? '1';
  return { two: 2, three: 3 }[stated] ?? (Number(stated) || 1);
}

/** What to type in a box that may not be left blank: first what may match everything, last words of the site's own. */
export function* textsToTry({ start, probes, form }: Prober, box: Named): Generator<Move> {
  const least = (): number => leastLength(box, [...probes.flatMap(({ news }) => news), textOf(start.root)].join(' '));
  for (const wildcard of box === form!.boxes[0] ? WILDCARDS : [])
    yield fixed(box.name, wildcard.repeat(least()), 'the site takes this for "anything"');
  const starts = /\p{sc=Han}/u.test(box.label ?? '') ? [] : (STARTS[least() - 1] ?? []);
  const labels = form!.controls.flatMap(({ names }) => names.slice(0, 1).flatMap(words));
  const usual = USUAL_VALUES.find(([label]) => label.test(box.name))?.[1] ?? [];
  const own = box === form!.boxes[0] ? [...siteWords(start, 6, labels), 'the'] : [];
  for (const text of [...starts, ...usual, ...own]) yield { settings: [[box.name, text]] };
}

/** Whether a wildcard was only matched as the character that it is. */
export function isLiteral(move: Move, probe: Probe): boolean {
  const [character = ''] = String(move.settings[0]![1]);
  return WILDCARDS.includes(character) && shareOf(textsOf(probe), (text) => text.includes(character)) === 1;
}

const startsAll = ({ rows }: Probe, start: string): boolean =>
  rows.every((row) => [row, ...descendants(row)].some((part) => textOf(part).toLowerCase().startsWith(start)));

function keywords(box: Named, seeds: string[]): NonNullable<Move['split']> {
  const value = { keywords: box.name, ...(seeds.length > 0 && { seeds }) };
  return { key: ITEM, value, note: 'learns new words from the records; coverage is estimated, not proved' };
}

/** How to get everything through a box that needs text, given that `text` gave results. */
export function coverByText(box: Named, text: string, hit: Probe): Move {
  const settings: Move['settings'] = [[box.name, text]];
  const isWord = shareOf(textsOf(hit), (row) => words(row).includes(text.toLowerCase())) > 0.5;
  const isStart = !isWord && text.length <= STARTS.length && /^[a-z]+$/.test(text);
  if (isStart && (startsAll(hit, text) || text.length === 1)) {
    const note = `the site needs text here, so this starts with ${(26 ** text.length).toLocaleString('en-US')} queries`;
    return { settings, split: { key: ITEM, value: { prefix: box.name, minLength: text.length }, note } };
  }
  return { settings, split: keywords(box, [...new Set([text, ...commonWords(textsOf(hit), 4)])]) };
}

/** The field that starts with `start` in every row. */
export function prefixField(probe: Probe, start: string, reader: RowReader): string | undefined {
  return Object.keys(reader.fields).find((name) =>
    valuesIn(probe, name, reader).every((value) => value.toLowerCase().startsWith(start)),
  );
}

/** How a box that may be left blank can narrow a query: by prefix if the site matches starts, else by words. */
export async function splitByText(
  prober: Prober,
  { moves, hit }: Opening,
  box: Named,
  reader: RowReader,
): Promise<Entry> {
  const starts = (name: string): string[] =>
    valuesIn(hit, name, reader).flatMap((value) => /^[a-z](?=[a-z]{2})/i.exec(value)?.[0].toLowerCase() ?? []);
  const [likest] = Object.keys(reader.fields)
    .filter((name) => starts(name).length > 0 && name !== 'url')
    .sort((a, b) => resemblance(b, box.name) - resemblance(a, box.name));
  const start = likest && starts(likest).at(-1);
  const probe =
    start && prober.canAsk() ? await prober.ask(withMove(moves, { settings: [[box.name, start]] })) : undefined;
  const field = probe && probe.rows.length > 1 && differ(probe, hit) ? prefixField(probe, start!, reader) : undefined;
  return field ? { key: ITEM, value: { prefix: box.name, field } } : keywords(box, []);
}
