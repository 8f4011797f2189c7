import * as z from 'zod';
import { realOptions } from '../detect/forms/controls.js';
import { grouped } from '../detect/lists/spec.js';
import { resemblance } from '../detect/lists/repair-fields.js';
import { UsageError } from '../model/halt.js';
import { filledCells } from '../tables/table.js';
import { readColumns, readText } from '../template/inputs.js';
import { yamlSource } from '../template/source.js';
import { words } from '../text/words.js';
import type { Move } from './move.js';
import type { Named } from './search-form.js';

const LEAST_LIKENESS = 0.6;
const MOST_MEGABYTES = 1;
const SHAPE =
  'a vocabulary gives values for each label, as in `Company: [Acme, Globex]`, or is a CSV or .xlsx file with a label at the top of each column';

/** Values by label. A label may list other names for itself, with `|` between them. */
export type Vocabulary = Map<string, string[]>;

function readLabelledColumns(path: string): Vocabulary {
  let labels: string[] = [];
  const rows = [
    ...readColumns(path, [], (header) => (labels = filledCells(header)), { mostMegabytes: MOST_MEGABYTES }),
  ];
  const label = labels.find((name) => /^(label|field)s?$/i.test(name));
  const value = labels.find((name) => /^values?$/i.test(name));
  if (!label || !value) return new Map(labels.map((name) => [name, rows.map((row) => row[name]!)]));
  const byLabel = grouped(rows, (row) => [row[label]!]);
  return new Map([...byLabel].map(([name, own]) => [name, own.map((row) => row[value]!)]));
}

function readMap(path: string): Vocabulary {
  const { data } = yamlSource(readText(path, MOST_MEGABYTES), path);
  const values = z.union([z.array(z.string()), z.string().transform((line) => line.split(/\s*,\s*/))]);
  return new Map(Object.entries(z.record(z.string(), values).safeParse(data).data ?? {}));
}

export function readVocabulary(path: string): Vocabulary {
  const read = /\.([ct]sv|xlsx?)$/i.test(path) ? readLabelledColumns(path) : readMap(path);
  const filled = [...read].map(([label, values]): [string, string[]] => [label, [...new Set(values.filter(Boolean))]]);
  const vocabulary = new Map(filled.filter(([, values]) => values.length > 0));
  if (vocabulary.size === 0) throw new UsageError(`${path}  no labels with values: ${SHAPE}`);
  return vocabulary;
}

/** From 0 to 1, whatever the order of words, and allowing for misspellings and extra words. */
export function likeness(one: string, other: string): number {
  const [fewer, more] = [one, other]
    .map((text) => words(text).filter((word) => !/^(of|the|or|a)$/.test(word)))
    .sort((a, b) => a.length - b.length) as [string[], string[]];
  const found = fewer.reduce((sum, word) => sum + Math.max(...more.map((each) => resemblance(word, each))), 0);
  const byWords = fewer.length > 0 ? (found / fewer.length) * (0.7 + (0.3 * fewer.length) / more.length) : 0;
  return Math.max(byWords, resemblance(one, other));
}

function fittingValues(control: Named, values: string[]): string[] {
  if (control.domain !== 'options' || realOptions(control).length === 0) return values;
  const nearest = values.flatMap((value) => {
    const scored = realOptions(control).map((option) => ({
      option,
      score: option.value === value ? 1 : likeness(value, option.text),
    }));
    const [best] = scored.sort((a, b) => b.score - a.score);
    return best!.score >= LEAST_LIKENESS ? best!.option.text : [];
  });
  return [...new Set(nearest)];
}

/** Pairs labels with controls, the likest first. Each move holds a control's values; `unused` is what found no place. */
export function matchVocabulary(vocabulary: Vocabulary, controls: Named[]): { moves: Move[]; unused: string[] } {
  const pairs = [...vocabulary.keys()].flatMap((label) =>
    controls.map((control) => ({
      label,
      control,
      score: Math.max(0, ...label.split('|').flatMap((name) => control.names.map((own) => likeness(name, own)))),
    })),
  );
  const matched = new Map<Named, Move>();
  const unused = new Set(vocabulary.keys());
  for (const { label, control, score } of pairs
    .filter((pair) => pair.score >= LEAST_LIKENESS)
    .sort((a, b) => b.score - a.score)) {
    if (!unused.has(label) || matched.has(control)) continue;
    const given = vocabulary.get(label)!;
    const values = fittingValues(control, given);
    if (values.length === 0) continue;
    unused.delete(label);
    const lost = given.filter((value) => fittingValues(control, [value]).length === 0);
    const note = `from the vocabulary's "${label}"${lost.length > 0 ? `; no option is like ${lost.slice(0, 5).join(', ')}` : ''}`;
    matched.set(control, {
      settings: [[control.name, values[0]!]],
      fields: [{ key: control.name, value: values, note, guess: score < 1 }],
    });
  }
  return { moves: controls.flatMap((control) => matched.get(control) ?? []), unused: [...unused] };
}
