import { resemblance } from '../detect/lists/repair-fields.js';
import { fold } from '../dom/text.js';
import { ITEM, type Entry } from './entry.js';
import { eachOption, sets, withMove, type Move } from './move.js';
import { spread } from './spread.js';
import { prefixField, splitByText } from './text-moves.js';
import type { Paging } from './paging.js';
import { differ, textsOf, type Opening, type Probe, type Prober } from './prober.js';
import { canSplit, isDates } from './range-moves.js';
import { completeRange, proveRange } from './range-proof.js';
import { valuesIn, type RowReader } from './records.js';
import { endsByChance } from './round-end.js';
import { chosenOption, optionsOn, type Named, type SearchForm } from './search-form.js';

const CHOICES_TRIED = 3;
/** From this many records on, a site may stop paging without saying so. */
const LARGE = 100;

export interface Coverage {
  moves: Move[];
  /** Splits that apply only once a query is capped. */
  reserves: Entry[];
  /** Controls whose value made no difference to the results. */
  idle: string[];
  /** A cap that the site does not state. */
  hiddenCap?: number;
}

/** Whether a narrower query brought what the wider one should have held. */
function showsMore(narrow: Probe, wide: Probe): boolean {
  if (narrow.outcome !== 'rows' || wide.size === undefined) return false;
  const shown = textsOf(wide).join(' ');
  const isUnseen = (text: string): boolean => !shown.includes(text.replace(/^\d+\W*/, ''));
  return (narrow.size ?? 0) > wide.size || (wide.size === wide.rows.length && textsOf(narrow).some(isUnseen));
}

function fieldShowing(probe: Probe, { name: label }: Named, option: string, reader: RowReader): string | undefined {
  if (probe.outcome !== 'rows') return undefined;
  return Object.keys(reader.fields)
    .filter((name) => probe.rows.length >= 5 || resemblance(name, label) > 0.5)
    .find((name) => valuesIn(probe, name, reader).every((value) => fold(value) === fold(option)));
}

/** Tries one option of each list that was left blank. A list that changes the results can split a query. */
async function tryChoices(
  prober: Prober,
  choices: Named[],
  { moves, hit }: Opening,
  reader: RowReader,
  coverage: Coverage,
  isCut: boolean,
): Promise<void> {
  let previous = { moves, hit };
  for (const choice of choices.slice(0, CHOICES_TRIED)) {
    // The child of a cascade has options only under a choice of its parent.
    const under = optionsOn(hit.form, choice).length > 0 ? { moves, hit } : previous;
    const options = optionsOn(under.hit.form, choice);
    // An option that the rows show has records, and so tells more than one that may have none.
    const texts = textsOf(under.hit);
    const option =
      options.find((each) => each.length > 2 && texts.some((text) => text.includes(each))) ?? spread(options, 2).at(-1);
    if (option === undefined) continue;
    const move = eachOption(choice, option, 'left blank, it does not give everything');
    const probe = prober.canAsk() ? await prober.ask(withMove(under.moves, move)) : undefined;
    if (probe && !differ(probe, under.hit) && !texts.every((text) => text.includes(option)))
      coverage.idle.push(choice.name);
    else if (probe && !isCut && under.hit === hit && showsMore(probe, hit))
      coverage.moves = withMove(coverage.moves, move);
    else {
      const field = probe && fieldShowing(probe, choice, option, reader);
      coverage.reserves.push({ key: ITEM, value: { options: choice.name, ...(field && { field }) }, guess: !probe });
    }
    if (probe) previous = { moves: withMove(under.moves, move), hit: probe };
  }
}

/** Names the record's field in the splits that the form insisted on. */
async function completeSplits(
  prober: Prober,
  { ranges }: SearchForm,
  opening: Opening,
  reader: RowReader,
): Promise<Move[]> {
  const moves: Move[] = [];
  for (const move of opening.moves) {
    const [name, input] = move.settings[0]!;
    const range = move.split && ranges.find(({ from }) => from.name === name);
    const field = move.split?.value.prefix ? prefixField(opening.hit, String(input), reader) : undefined;
    if (range) moves.push(await completeRange(prober, opening, range, move, reader));
    else moves.push(field ? { ...move, split: { ...move.split!, value: { ...move.split!.value, field } } } : move);
  }
  return moves;
}

/** Chooses the cheapest way to everything: one query if that will do, and splits for when the site cuts it short. */
export async function cover(
  prober: Prober,
  form: SearchForm,
  opening: Opening,
  reader: RowReader,
  { rowsToEnd = 0, allRows }: Paging,
): Promise<Coverage> {
  const { hit } = opening;
  const coverage: Coverage = { moves: await completeSplits(prober, form, opening, reader), reserves: [], idle: [] };
  const isFree = ({ name }: Named): boolean => !sets(coverage.moves, name);
  const statesCap = prober.probes.some(({ cap, outcome }) => cap !== undefined || outcome === 'capped');
  const endsRound = !statesCap && rowsToEnd > 0 && (rowsToEnd % 20 === 0 || rowsToEnd % 25 === 0);
  const endsShort = !statesCap && rowsToEnd > 0 && (hit.size ?? 0) > rowsToEnd;
  const isLikelyCap = statesCap || endsShort || (endsRound && rowsToEnd % 50 === 0);
  const isLarge = (hit.size ?? (rowsToEnd || Infinity)) >= LARGE;

  const ranges = [...form.ranges, ...(isLikelyCap ? form.loneDates : [])]
    .filter((range) => canSplit(range) && isFree(range.from))
    .sort((a, b) => Number(isDates(b)) - Number(isDates(a)));
  for (const range of isLikelyCap || endsRound || isLarge ? ranges.slice(0, 2) : []) {
    const move = await proveRange(prober, opening, range, reader);
    if (!move) continue;
    coverage.moves = withMove(coverage.moves, move);
    break;
  }
  const choices = form.choices.filter((choice) => isFree(choice) && !chosenOption(choice));
  await tryChoices(prober, choices, opening, reader, coverage, isLikelyCap || endsRound);

  const [box] = form.boxes.every(isFree) ? form.boxes : [];
  const hasRange = coverage.moves.some(({ split }) => split);
  // Words can only estimate what lies beyond a cap, so a cap that is merely feared is tested before they are needed.
  const isOnlyFeared = isLikelyCap && !statesCap && !endsShort && !hit.isCounted && coverage.reserves.length === 0;
  if (box && allRows && !hasRange && isOnlyFeared && (await endsByChance(prober, opening, box, allRows)))
    return coverage;
  if (box && !hasRange && (isLikelyCap || (isLarge && coverage.reserves.length === 0)))
    coverage.reserves.push(await splitByText(prober, opening, box, reader));
  // A wrong cap costs a few queries if there is a split, and makes a false gap if there is none.
  const canNarrow = hasRange || coverage.reserves.length > 0;
  if (canNarrow ? endsRound || endsShort : endsRound && isLikelyCap && !hit.isCounted) coverage.hiddenCap = rowsToEnd;
  return coverage;
}
