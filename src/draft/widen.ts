import { grouped } from '../detect/lists/spec.js';
import { valueOf } from '../forms/naming.js';
import { eachOption, fixed, joined, sets, withMove, type Move } from './move.js';
import { differ, type Opening, type Probe, type Prober } from './prober.js';
import { canSplit, clearings, formatsFor, isDates, rangeMove, widest } from './range-moves.js';
import { allOption, largestSize, optionsOn, chosenOption, type Named, type SearchForm } from './search-form.js';

const FLAGS_TRIED = 4;
const LEAVES_OUT = /\b(only|hide|exclude|nur|uniquement|seulement|s[oó]lo)\b|仅|只|のみ/i;
const TAKES_IN = /\b(includ|inclu|also|show|auch|einschlie)|包含|包括|含む/i;

/** What needs no trial: "all" in place of a narrower default, and the longest pages. */
export function openingMoves({ choices, pageSize }: SearchForm): Move[] {
  const all = choices.filter((choice) => chosenOption(choice) && allOption(choice));
  const size = pageSize && largestSize(pageSize);
  return [
    ...all.map((choice) => fixed(choice.name, allOption(choice)!, 'the page opens on a narrower choice')),
    ...(size ? [fixed(pageSize.name, size, 'the longest pages')] : []),
  ];
}

const isLarger = (probe: Probe, than: Probe): boolean =>
  probe.outcome === 'rows' &&
  (probe.size === undefined ? than.size !== undefined : probe.size > (than.size ?? Infinity));

const isTicked = ({ element }: Named): boolean => 'checked' in element.attribs;
const saysItNarrows = (flag: Named): boolean => (isTicked(flag) ? LEAVES_OUT : TAKES_IN).test(flag.name);

/** Undoes whatever else narrows the search as the page opens: filled-in dates, ticked boxes, lists with no "all". */
export async function widen(prober: Prober, form: SearchForm, opening: Opening): Promise<Opening> {
  let { moves, hit } = opening;
  async function keepIf(move: Move, isBetter: (probe: Probe) => boolean): Promise<boolean> {
    const probe = prober.canAsk(2) ? await prober.ask(withMove(moves, move)) : undefined;
    if (!probe || !isBetter(probe)) return false;
    moves = withMove(moves, move);
    hit = probe;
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
  const flags = form.flags.filter(({ name }) => !sets(moves, name));
  for (const group of grouped(flags, ({ element, name }) => [element.attribs.name ?? name]).values()) {
    const unticked = group.filter((flag) => !isTicked(flag));
    if (unticked.length === 0 || unticked.length === group.length) continue;
    const all = joined(unticked.map(({ name }) => fixed(name, true)));
    await keepIf(all, (probe) => probe.outcome === 'rows' && !isLarger(hit, probe));
  }
  const isAlone = (flag: Named): boolean =>
    !flags.some((other) => other !== flag && other.element.attribs.name === (flag.element.attribs.name ?? null));
  const likeliestFirst = flags.filter(isAlone).sort((a, b) => Number(saysItNarrows(b)) - Number(saysItNarrows(a)));
  for (const flag of likeliestFirst.slice(0, FLAGS_TRIED)) {
    const move = fixed(flag.name, !isTicked(flag), 'this gives more records');
    // With no count to compare, only the label can tell.
    const isUncounted = hit.size === undefined;
    if (isUncounted && !saysItNarrows(flag)) continue;
    move.fields![0]!.guess = isUncounted;
    await keepIf(move, (probe) =>
      isUncounted ? probe.outcome === 'rows' && probe.size === undefined : isLarger(probe, hit),
    );
  }
  for (const choice of form.choices.filter((each) => chosenOption(each) && !sets(moves, each.name))) {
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
