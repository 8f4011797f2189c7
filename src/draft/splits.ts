import { inFull, readSpec, toField, type FieldSpec } from '../detect/list-spec.js';
import { resemblance } from '../detect/repair-fields.js';
import { readFields } from '../extract/fields.js';
import { fold } from '../extract/text.js';
import type { Region } from '../extract/date.js';
import { eachOption, spread, type Opening } from './first-results.js';
import { ITEM, sets, withMove, type Entry, type Move } from './plan.js';
import { differ, textsOf, type Probe, type Prober } from './prober.js';
import { between, canSplit, FAR_AHEAD, formatsFor, isDates, rangeMove, widest, type Bounds } from './range-moves.js';
import { optionsOn, startsChosen, type Range, type SearchForm } from './search-form.js';
import { splitByText } from './text-moves.js';
import { isSearchMode } from './widen.js';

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

/** The record's fields, so that a split can name the one that shows its value. */
export interface RowReader {
  fields: Record<string, FieldSpec>;
  region: Region;
}

export const isRound = (count: number | undefined): count is number =>
  count !== undefined && count >= 20 && (count % 25 === 0 || count % 20 === 0);

function valuesIn({ page, rows }: Probe, spec: FieldSpec, region: Region): unknown[] {
  return rows.map(
    (node) => readFields({ value: toField(spec) }, { node }, { ...region, page, settings: [] }).fields.value,
  );
}

/** Checks that a range filters, by asking for the one day of a record just seen. Gives the field that shows it. */
async function proveDates(
  prober: Prober,
  { moves, hit }: Opening,
  range: Range,
  format: string,
  { fields, region }: RowReader,
): Promise<{ field?: string } | undefined> {
  const dated = Object.entries(fields).filter(([, spec]) => inFull(spec).type === 'date');
  for (const [field, spec] of dated.slice(0, 2)) {
    const days = valuesIn(hit, spec, region).flatMap((value) => (typeof value === 'string' ? value.slice(0, 10) : []));
    // A day after the 12th cannot be taken for a month.
    const day = days.find((each) => Number(each.slice(8)) > 12) ?? days[0];
    if (!day || !prober.canAsk()) continue;
    const probe = await prober.ask(withMove(moves, between(range, day, day, format)));
    if (probe.outcome === 'rows' && valuesIn(probe, spec, region).every((value) => value === day)) return { field };
    if (probe.outcome === 'rejected' || !differ(probe, hit)) return undefined;
  }
  if (!prober.canAsk()) return undefined;
  const { min } = widest(range);
  const early = min.endsWith('-01-01') ? min.replace(/01$/, '13') : min;
  const probe = await prober.ask(withMove(moves, between(range, early, early, format)));
  return probe.outcome !== 'rejected' && differ(probe, hit) ? {} : undefined;
}

/** A range split that loses nothing: the site reads its format, and at its widest it gives what a blank one does. */
async function proveRange(
  prober: Prober,
  opening: Opening,
  range: Range,
  reader: RowReader,
): Promise<Move | undefined> {
  const { moves, hit } = opening;
  const shown = Object.values(reader.fields)
    .map(inFull)
    .find(({ type }) => type === 'date');
  let bounds: Bounds | undefined = isDates(range) ? undefined : widest(range);
  let field: string | undefined;
  for (const format of bounds ? [] : formatsFor(range, prober.start, shown && (shown.format ?? 'yyyy-MM-dd'))) {
    const proof = await proveDates(prober, opening, range, format, reader);
    if (!proof) continue;
    [bounds, field] = [widest(range, format), proof.field];
    break;
  }
  for (const max of bounds ? new Set([bounds.max, isDates(range) ? FAR_AHEAD : bounds.max]) : []) {
    const move = rangeMove(range, { ...bounds!, max });
    const probe = prober.canAsk() ? await prober.ask(withMove(moves, move)) : undefined;
    if (probe?.outcome !== hit.outcome || probe.size !== hit.size) continue;
    const isCounted = hit.size !== undefined && hit.size !== hit.cap && hit.size !== hit.rows.length;
    const proof = isCounted && { guess: false, note: `holds all ${hit.size} records that blank ends give` };
    return { ...move, split: { ...move.split!, ...proof, value: { ...move.split!.value, ...(field && { field }) } } };
  }
  return undefined;
}

/** Chooses the cheapest way to everything: one query if that will do, and splits for when the site cuts it short. */
export async function cover(
  prober: Prober,
  form: SearchForm,
  opening: Opening,
  reader: RowReader,
  rowsToEnd?: number,
): Promise<Coverage> {
  const { hit } = opening;
  const coverage: Coverage = { moves: opening.moves, reserves: [], idle: [] };
  const isFree = (name: string): boolean => !sets(coverage.moves, name);
  const statesCap = (): boolean => prober.probes.some(({ cap, outcome }) => cap !== undefined || outcome === 'tooWide');
  if (!statesCap() && isRound(rowsToEnd) && (hit.size ?? rowsToEnd) >= rowsToEnd) coverage.hiddenCap = rowsToEnd;
  const mayBeCut = (): boolean => statesCap() || coverage.hiddenCap !== undefined || (hit.size ?? LARGE) >= LARGE;

  const ranges = form.ranges.filter((range) => canSplit(range) && isFree(range.from.name));
  for (const range of ranges.toSorted((a, b) => Number(isDates(b)) - Number(isDates(a))).slice(0, mayBeCut() ? 2 : 0)) {
    const move = await proveRange(prober, opening, range, reader);
    if (!move) continue;
    coverage.moves = withMove(coverage.moves, move);
    break;
  }

  const choices = form.choices.filter(
    (choice) => isFree(choice.name) && !startsChosen(choice) && !isSearchMode(choice),
  );
  for (const choice of choices.slice(0, CHOICES_TRIED)) {
    const options = optionsOn(hit.form, choice);
    if (options.length < 2 && options.length === choice.options.length - 1) continue;
    // An option that the rows show has records, and so tells more than one that may have none.
    const shown = textsOf(hit).join(' ');
    const option = options.find((each) => each.length > 2 && shown.includes(each)) ?? spread(options, 2).at(-1);
    const probe =
      option && prober.canAsk() ? await prober.ask(withMove(opening.moves, eachOption(choice, option, ''))) : undefined;
    if (probe && !differ(probe, hit) && !textsOf(hit).every((text) => text.includes(option!))) {
      coverage.idle.push(choice.name);
      continue;
    }
    const showsMore =
      probe?.outcome === 'rows' &&
      hit.size !== undefined &&
      (probe.size! > hit.size ||
        (hit.size === hit.rows.length && textsOf(probe).some((text) => !shown.includes(text.replace(/^\d+\W*/, '')))));
    if (showsMore && !statesCap() && !coverage.hiddenCap) {
      coverage.moves = withMove(coverage.moves, eachOption(choice, option!, 'left blank, it does not give everything'));
      continue;
    }
    const showsOption = ([, spec]: [string, FieldSpec]): boolean =>
      probe!.rows.every((node) => fold(String(readSpec(spec, { node }, probe!.page) as string)) === fold(option!));
    const isSure = (name: string): boolean => probe!.rows.length >= 5 || resemblance(name, choice.name) > 0.5;
    const field =
      probe?.outcome === 'rows'
        ? Object.entries(reader.fields)
            .filter(showsOption)
            .map(([name]) => name)
            .find(isSure)
        : undefined;
    coverage.reserves.push({ key: ITEM, value: { options: choice.name, ...(field && { field }) }, guess: !probe });
  }

  const box = form.boxes.find(({ name }) => isFree(name));
  const hasRange = coverage.moves.some(({ split }) => split);
  if (
    box &&
    !hasRange &&
    (statesCap() || coverage.hiddenCap || hit.size! >= LARGE) &&
    !form.boxes.some(({ name }) => !isFree(name))
  )
    coverage.reserves.push((await splitByText(prober, opening.moves, hit, box))!);
  return coverage;
}
