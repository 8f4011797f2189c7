import { realOptions } from '../detect/controls.js';
import { eachOption } from './first-results.js';
import { fixed, sets, withMove, type Move } from './plan.js';
import { differ, type Opening, type Probe, type Prober } from './prober.js';
import { canSplit, clearings, formatsFor, isDates, rangeMove, widest } from './range-moves.js';
import {
  allOption,
  largestSize,
  optionsOn,
  chosenOption,
  valueOf,
  type Named,
  type SearchForm,
} from './search-form.js';

const FLAGS_TRIED = 3;
const HOW_TO_MATCH =
  /contains|begins|starts|exact|phrase|(all|any) (of the |these )?words|^(and|or)$|^(title|author|subject|keyword)s?$|模糊|精确/i;

/** Whether a choice says how or where to look for the words, and not which records to show. */
export const isSearchMode = (choice: Named): boolean =>
  realOptions(choice).filter(({ text }) => HOW_TO_MATCH.test(text)).length > 1;

/** What needs no trial: "all" in place of a narrower default, and the longest pages. */
export function openingMoves({ choices, pageSize }: SearchForm): Move[] {
  const all = choices.filter((choice) => chosenOption(choice) && allOption(choice) && !isSearchMode(choice));
  const size = pageSize && largestSize(pageSize);
  return [
    ...all.map((choice) => fixed(choice.name, allOption(choice)!, 'the page opens on a narrower choice')),
    ...(size ? [fixed(pageSize.name, size, 'the longest pages')] : []),
  ];
}

const isLarger = (probe: Probe, than: Probe): boolean =>
  probe.outcome === 'rows' &&
  (probe.size === undefined ? than.size !== undefined : probe.size > (than.size ?? Infinity));

/** Undoes whatever else narrows the search as the page opens: filled-in dates, ticked boxes, lists with no "all". */
export async function widen(prober: Prober, form: SearchForm, opening: Opening): Promise<Opening> {
  let { moves, hit } = opening;
  async function keepIf(move: Move, isBetter: (probe: Probe) => boolean): Promise<boolean> {
    const probe = prober.canAsk(2) ? await prober.ask(withMove(moves, move)) : undefined;
    if (!probe || !isBetter(probe)) return false;
    [moves, hit] = [withMove(moves, move), probe];
    return true;
  }

  for (const range of form.ranges.filter(({ from }) => !sets(moves, from.name))) {
    const isNarrowed =
      range.from.kind === 'select' ? chosenOption(range.from) !== undefined : valueOf(range.from) !== '';
    if (!isNarrowed) continue;
    const format = isDates(range) ? formatsFor(range, prober.start)[0] : undefined;
    const wide = canSplit(range) ? [rangeMove(range, widest(range, format))] : [];
    for (const move of [...clearings(range), ...wide]) {
      if (await keepIf(move, (probe) => probe.outcome === 'rows' && !isLarger(hit, probe))) break;
    }
  }
  for (const { name, element } of form.flags.filter((flag) => !sets(moves, flag.name)).slice(0, FLAGS_TRIED)) {
    await keepIf(fixed(name, !('checked' in element.attribs), 'this gives more records'), (probe) =>
      isLarger(probe, hit),
    );
  }
  for (const choice of form.choices.filter(
    (each) => chosenOption(each) && !sets(moves, each.name) && !isSearchMode(each),
  )) {
    const current = chosenOption(choice)!;
    const other = optionsOn(hit.form, choice).findLast((option) => option !== current);
    if (other === undefined) continue;
    const move = eachOption(choice, current, 'it has no "all"');
    const probe = prober.canAsk(1) ? await prober.ask(withMove(moves, eachOption(choice, other, ''))) : undefined;
    if (!probe) move.fields![0]!.guess = true;
    if (!probe || differ(probe, hit)) moves = withMove(moves, move);
  }
  return { moves, hit };
}
