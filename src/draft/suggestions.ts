import type { Move } from './move.js';
import type { Prober } from './prober.js';
import type { Named } from './search-form.js';

/** Vowels come first, since they bring the most where any part of a value is matched. */
const LETTERS = 'aeioubcdfghjklmnpqrstvwxyz'.split('');
/** For a box that suggests nothing for one letter. */
const LONGER_STARTS = ['ma', 'co', 'mar', 'con'];
const LETTERS_TRIED = 3;
/** The queries that are kept for the rest of the draft. */
const SPARE_QUERIES = 8;
const MOST_VALUES = 500;

/** A query for each value that an autocomplete suggests, for a box that takes no other text. */
export async function eachSuggestion(prober: Prober, box: Named): Promise<Move | undefined> {
  const values = new Set<string>();
  const typed: string[] = [];
  function* textsToType(): Generator<string> {
    yield* LETTERS.slice(0, LETTERS_TRIED);
    for (const text of values.size > 0 ? LETTERS.slice(LETTERS_TRIED) : LONGER_STARTS) {
      const hasEnough = values.size >= MOST_VALUES || (values.size > 0 && !prober.canAsk(SPARE_QUERIES));
      if (hasEnough) return;
      yield text;
    }
  }
  await prober.visitor.lookAtForm(prober.form!, [[box.name, '']], async (filler) => {
    for await (const { text, suggestions } of filler.suggestions(box.name, textsToType())) {
      typed.push(text);
      for (const suggestion of suggestions) values.add(suggestion);
    }
  });
  const value = [...values].sort();
  if (value.length === 0) return undefined;
  const asked = typed.length === LETTERS.length ? 'each letter' : typed.join(' ');
  const note = `only what the box suggested for ${asked}; records under other values are not asked for`;
  return { settings: [[box.name, value[0]!]], fields: [{ key: box.name, value, note, guess: true }] };
}
