import { withMove, type Move } from './move.js';
import { spread } from './spread.js';
import { NONSENSE } from './text-moves.js';
import type { Opening, Probe, Prober } from './prober.js';
import { between, canSplit, formatsFor, isDates, ISO, widest } from './range-moves.js';
import { optionsOn, type SearchForm } from './search-form.js';

const MORE_OPTIONS = 2;

/** Where each option gets a query, tries others until one fills more than a page. Gives the longest list. */
export async function longestList(prober: Prober, form: SearchForm, { moves, hit }: Opening): Promise<Opening> {
  const lists = moves.filter(({ fields }) => typeof fields?.[0]?.value === 'object');
  const listed = form.controls
    .flatMap((control) => lists.filter(({ fields }) => fields![0]!.key === control.name))
    .at(-1);
  const { key: name = '', value } = listed?.fields?.[0] ?? {};
  const choice = form.choices.find((each) => each.name === name);
  const values = Array.isArray(value) ? (value as string[]) : choice ? optionsOn(hit.form, choice) : [];
  let longest = { moves, hit };
  for (const other of spread(
    values.filter((each) => each !== listed!.settings[0]![1]),
    MORE_OPTIONS,
  )) {
    if (longest.hit.hasMore || !prober.canAsk(4)) break;
    const tried = withMove(moves, { ...listed, settings: [[name, other]] });
    const probe = await prober.ask(tried);
    if (probe.hasMore || probe.rows.length > longest.hit.rows.length) longest = { moves: tried, hit: probe };
  }
  return longest;
}

function* movesToNothing(
  { start }: Prober,
  { boxes, ranges, choices }: SearchForm,
  { moves, hit }: Opening,
): Generator<Move> {
  for (const { name } of boxes.slice(0, 2)) yield { settings: [[name, NONSENSE]] };
  for (const range of ranges.filter(canSplit).slice(0, 1)) {
    const split = moves.find(({ settings }) => settings[0]?.[0] === range.from.name)?.split?.value;
    const day = ((split?.min as string | undefined) ?? widest(range).min).replace(/^1900-01-01$/, '1900-01-13');
    const format = split ? ((split.format as string | undefined) ?? ISO) : formatsFor(range, start)[0];
    yield between(range, day, day, isDates(range) ? format : undefined);
  }
  // The last options of lists tend to be the rare ones.
  for (const back of [1, 2]) {
    const rare = choices.flatMap((choice, at): Move['settings'] => {
      const option = optionsOn(hit.form, choice).at(at === 0 ? -back : -1);
      return option === undefined ? [] : [[choice.name, option]];
    });
    if (rare.length > 0) yield { settings: rare };
  }
}

/** A query that finds nothing, to show what that looks like. */
export async function findNothing(prober: Prober, form: SearchForm, opening: Opening): Promise<Probe | undefined> {
  // The answer to a query with a part missing may be a prompt, and not the site's "nothing found".
  const seen = prober.probes.find(
    ({ outcome, settings }) => outcome === 'empty' && settings.length >= opening.hit.settings.length,
  );
  if (seen) return seen;
  for (const move of movesToNothing(prober, form, opening)) {
    const probe = await prober.ask(withMove(opening.moves, move));
    // A rare option may have one record, which is no list either; nonsense has none.
    const cannotMatch = !form.choices.some(({ name }) => name === move.settings[0]![0]);
    if (probe.outcome === 'empty' || (probe.outcome === 'unknown' && !probe.problem && cannotMatch)) return probe;
    if (!prober.canAsk(1)) break;
  }
  return undefined;
}
