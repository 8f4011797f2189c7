import { inFull } from '../detect/lists/spec.js';
import { resemblance } from '../detect/lists/repair-fields.js';
import { parseDate } from '../read/date.js';
import { withMove, type Move } from './move.js';
import { differ, type Opening, type Prober } from './prober.js';
import { between, FAR_AHEAD, formatsFor, isDates, ISO, rangeMove, widest, type Bounds } from './range-moves.js';
import { valuesIn, type RowReader } from './records.js';
import type { Range } from './search-form.js';

/** The first day that the commonest database accepts. */
const FAR_BACK = '1753-01-01';

const datedFields = ({ fields }: RowReader): string[] =>
  Object.keys(fields).filter((name) => inFull(fields[name]!).type === 'date');

const withSplit = (move: Move, value: object, rest: object = {}): Move => ({
  ...move,
  split: { ...move.split!, ...rest, value: { ...move.split!.value, ...value } },
});

/** Checks that a range filters, by asking for the one day of a record just seen. Gives the field that shows it. */
async function proveDates(
  prober: Prober,
  { moves, hit }: Opening,
  range: Range,
  format: string,
  reader: RowReader,
): Promise<{ field?: string } | undefined> {
  for (const field of datedFields(reader).slice(0, 2)) {
    const days = valuesIn(hit, field, reader).filter(Boolean);
    // A day after the 12th cannot be taken for a month.
    const day = (days.find((each) => Number(each.slice(8, 10)) > 12) ?? days[0])?.slice(0, 10);
    if (!day || !prober.canAsk()) continue;
    const probe = await prober.ask(withMove(moves, between(range, day, day, format)));
    if (probe.outcome === 'rows' && valuesIn(probe, field, reader).every((value) => value.startsWith(day)))
      return { field };
    if (probe.outcome === 'rejected' || !differ(probe, hit)) return undefined;
  }
  if (!prober.canAsk()) return undefined;
  const early = widest(range).min.replace(/^1900-01-01$/, '1900-01-13');
  const probe = await prober.ask(withMove(moves, between(range, early, early, format)));
  return probe.outcome !== 'rejected' && !probe.problem && differ(probe, hit) ? {} : undefined;
}

/** The same for numbers. A field with fractions needs a finer step, or cuts would pass over its values. */
async function proveNumbers(
  prober: Prober,
  { moves, hit }: Opening,
  range: Range,
  reader: RowReader,
): Promise<object | undefined> {
  const { min, max } = widest(range);
  const isInside = (value: string): boolean =>
    value !== '' && Number(value) >= Number(min) && Number(value) <= Number(max);
  const names = range.from.names.slice(0, 2);
  const likeness = (field: string): number => Math.max(...names.map((name) => resemblance(field, name)));
  const [field] = Object.keys(reader.fields)
    .filter((name) => valuesIn(hit, name, reader).every(isInside))
    .sort((a, b) => likeness(b) - likeness(a));
  const values = field ? valuesIn(hit, field, reader) : [];
  const value = values[0] ?? min;
  if (!prober.canAsk()) return undefined;
  const probe = await prober.ask(withMove(moves, between(range, value, value, undefined)));
  if (probe.outcome === 'rejected' || probe.problem || !differ(probe, hit)) return undefined;
  const isShown = field && probe.outcome === 'rows' && valuesIn(probe, field, reader).every((each) => each === value);
  const places = Math.max(0, ...values.map((each) => each.split('.')[1]?.length ?? 0));
  return isShown ? { ...(places > 0 && { step: 1 / 10 ** Math.max(places, 2) }), field } : {};
}

/** A range split that loses nothing: the site reads its format, and at its widest it gives what a blank one does. */
export async function proveRange(
  prober: Prober,
  opening: Opening,
  range: Range,
  reader: RowReader,
): Promise<Move | undefined> {
  const { moves, hit } = opening;
  const [shown] = datedFields(reader).map((name) => inFull(reader.fields[name]!).format ?? ISO);
  let proof = isDates(range) ? undefined : await proveNumbers(prober, opening, range, reader);
  let tries: Bounds[] = proof ? [widest(range)] : [];
  for (const format of isDates(range) ? formatsFor(range, prober.start, shown) : []) {
    proof = await proveDates(prober, opening, range, format, reader);
    if (!proof) continue;
    const bounds = widest(range, format);
    const isAhead = datedFields(reader).some((name) =>
      valuesIn(hit, name, reader).some((day) => Date.parse(day) > Date.now()),
    );
    tries = [
      ...(isAhead ? [] : [bounds]),
      { ...bounds, max: FAR_AHEAD },
      { ...bounds, min: '1970-01-01' },
      { ...bounds, min: FAR_BACK },
    ];
    break;
  }
  for (const bounds of tries) {
    const move = rangeMove(range, bounds);
    const probe = prober.canAsk() ? await prober.ask(withMove(moves, move)) : undefined;
    if (probe?.outcome !== hit.outcome || probe.size !== hit.size) continue;
    const isProved = hit.isCounted && hit.size !== hit.cap;
    return withSplit(
      move,
      proof ?? {},
      isProved ? { guess: false, note: `holds all ${hit.size} records that blank ends give` } : {},
    );
  }
  return undefined;
}

/** Guessed ends may leave records out, which a range that is wider still would show. */
async function widened(prober: Prober, opening: Opening, range: Range, move: Move): Promise<Move> {
  const { min, max, format = isDates(range) ? ISO : undefined } = move.split!.value as unknown as Bounds;
  const further = isDates(range) ? [{ max: FAR_AHEAD }, { min: FAR_BACK }] : [{ min: `-${max}` }];
  let best = { move, bounds: { min, max, format }, size: opening.hit.size };
  for (const end of range.from.kind === 'text' ? further : []) {
    if (best.size === undefined || !prober.canAsk(2) || ('min' in end && range.from.element.attribs.min)) continue;
    const bounds = { ...best.bounds, ...end };
    const wider = rangeMove(range, bounds);
    const { outcome, size = 0 } = await prober.ask(withMove(opening.moves, wider));
    if (outcome === 'rows' && size > best.size) best = { move: wider, bounds, size };
  }
  return best.move;
}

/** Completes a range that the form insists on: with the field that shows it, and with wider ends if they give more. */
export async function completeRange(
  prober: Prober,
  opening: Opening,
  range: Range,
  move: Move,
  reader: RowReader,
): Promise<Move> {
  const { maxSpan, format = ISO } = move.split!.value as unknown as Bounds;
  if (isDates(range) && maxSpan) {
    const [from = '', to = ''] = move.settings.map(([, end]) => parseDate(String(end), format, reader.region));
    const isInside = (name: string): boolean =>
      valuesIn(opening.hit, name, reader).every((day) => day >= from && day.slice(0, 10) <= to);
    const [field, ...others] = datedFields(reader).filter(isInside);
    return field && others.length === 0 ? withSplit(move, { field }) : move;
  }
  const proof = await (isDates(range)
    ? proveDates(prober, opening, range, format, reader)
    : proveNumbers(prober, opening, range, reader));
  return withSplit(await widened(prober, opening, range, move), proof ?? {});
}
