import { offersList } from '../detect/forms/faces.js';
import { isHeaded } from '../detect/lists/locator.js';
import { isAroundContent } from '../detect/lists/place.js';
import { rankRows } from '../detect/lists/rank.js';
import { findEmptySign, findRejectedSign } from '../detect/lists/signs.js';
import { findPager } from '../detect/pagers/pager.js';
import { fold } from '../dom/text.js';
import { findResults, listOn } from './answer.js';
import { eachOption, fixed, joined, sets, withMove, type Move } from './move.js';
import { spread } from './spread.js';
import { coverByText, isLiteral, NONSENSE, textsToTry } from './text-moves.js';
import { textsOf, typedIn, type Opening, type Probe, type Prober } from './prober.js';
import { clearings, rangesToTry } from './range-moves.js';
import { chosenOption, optionsOn, type Named, type SearchForm } from './search-form.js';
import { eachSuggestion } from './suggestions.js';

const OPTIONS_TRIED = 3;
const CHOICES_TRIED = 3;

/** Something that the form may insist on. */
interface Demand {
  controls: Named[];
  /** Ways to meet it, given the last answer. */
  ways(last: Probe): Iterable<Move> | AsyncIterable<Move>;
}

/** Texts for a box. If the site will not even look for one, the box may take only what it suggests. */
async function* valuesToTry(prober: Prober, box: Named): AsyncGenerator<Move> {
  let hasLooked = false;
  for (const move of textsToTry(prober, box)) {
    yield move;
    // A wildcard, which comes with its line of the template, may be refused by any box.
    if (hasLooked || move.fields || prober.probes.at(-1)!.outcome === 'empty') continue;
    hasLooked = true;
    const mayOffer = offersList(box) || box.element.attribs.autocomplete === 'off';
    const suggested = mayOffer ? await eachSuggestion(prober, box) : undefined;
    if (suggested) yield suggested;
  }
}

function demandsOf(prober: Prober, { choices, ranges, boxes, flags }: SearchForm): Demand[] {
  const all = joined(flags.map(({ name }) => fixed(name, true)));
  return [
    ...choices.map((choice): Demand => ({
      controls: [choice],
      ways: ({ form }) =>
        spread(
          optionsOn(form, choice).filter((option) => option !== chosenOption(choice)),
          OPTIONS_TRIED,
        ).map((option) =>
          eachOption(choice, option, chosenOption(choice) ? 'it has no "all"' : 'the site needs a choice here'),
        ),
    })),
    ...ranges.map((range): Demand => ({
      controls: [range.from, range.to],
      *ways() {
        yield* clearings(range);
        yield* rangesToTry(prober, range);
      },
    })),
    ...boxes.slice(0, 2).map((box): Demand => ({ controls: [box], ways: () => valuesToTry(prober, box) })),
    ...(flags.length > 0 ? [{ controls: flags, ways: () => [all] }] : []),
  ];
}

/** How strongly the page asks for these controls, by its markup and by its last complaint. */
function urgency({ controls }: Demand, { news, outcome }: Probe): number {
  const said = outcome === 'empty' || (outcome === 'unknown' && news.length > 1) ? '' : fold(news.join(' '));
  const isNamed = ({ label, domain, role }: Named): boolean =>
    (label !== null && fold(label).length > 1 && said.includes(fold(label).replace(/\(.*/, ''))) ||
    (domain === 'date' && /date|datum|fecha|日期|日付/.test(said)) ||
    (role === 'query' && /word|term|character|letter|text|begriff|关键/.test(said));
  const isRequired = ({ element: { attribs }, label }: Named): boolean =>
    'required' in attribs || attribs['aria-required'] === 'true' || /\*/.test(label ?? '');
  return Number(controls.some(isNamed)) * 2 + Number(controls.some(isRequired));
}

function opening(moves: Move[], hit: Probe, { boxes }: SearchForm): Opening {
  const settled = moves.map((move) => {
    const box = !move.fields && !move.split && boxes.find(({ name }) => name === move.settings[0]![0]);
    return box ? coverByText(box, String(move.settings[0]![1]), hit) : move;
  });
  return { moves: settled, hit };
}

/** A page that opens with its records shows the same after a blank search, so that comparing the two finds nothing. */
async function adoptOpeningList(prober: Prober, form: SearchForm, moves: Move[], blank: Probe): Promise<void> {
  const best = rankRows(blank.dom).find(({ elements }) => !isAroundContent(elements[0]!));
  if (!best) return;
  const [box] = form.boxes;
  if (!box) {
    if (isHeaded(best.elements) && blank.news.length === 0 && form.choices.length === 0)
      prober.adopt(blank.dom, best.elements);
    return;
  }
  const none = await prober.ask(withMove(moves, { settings: [[box.name, NONSENSE]] }));
  const [own] = rankRows(blank.dom, { furniture: none.dom });
  if (
    !prober.list &&
    own &&
    !own.isFurniture &&
    !isAroundContent(own.elements[0]!) &&
    own.elements[0] === best.elements[0]
  )
    prober.adopt(blank.dom, own.elements);
}

/** Whether nonsense has left the page's own table of several pages as it was. So will any other text. */
function ignoresWords({ probes }: Prober, blank: Probe): boolean {
  const nonsense = probes.find(({ settings }) => typedIn(settings).includes(NONSENSE));
  const rows = listOn(blank.dom) ?? [];
  if (nonsense?.outcome !== 'unknown' || blank.outcome !== 'unknown' || !isHeaded(rows)) return false;
  const isSame = textsOf({ rows }).join() === textsOf({ rows: listOn(nonsense.dom) ?? [] }).join();
  return isSame && findPager(blank.dom, rows) !== undefined;
}

/** Finds the least that the form must be given to show results, starting from `base` and led by its complaints. */
async function findLeastQuery(prober: Prober, form: SearchForm, base: Move[]): Promise<Opening | undefined> {
  let moves = base;
  // Only a query that finds nothing tells such a table from furniture. Asked first, it saves asking the blank one twice.
  if (prober.opensWithTable && form.boxes[0] && !sets(base, form.boxes[0].name))
    await prober.ask(withMove(base, { settings: [[form.boxes[0].name, NONSENSE]] }));
  const blank = await prober.ask(base);
  if (blank.outcome === 'unknown') await adoptOpeningList(prober, form, base, blank);
  let last = blank;
  let demands = demandsOf(prober, form).filter(({ controls }) => !controls.some(({ name }) => sets(base, name)));
  if (ignoresWords(prober, blank)) demands = demands.filter(({ controls }) => controls[0] !== form.boxes[0]);
  const firstWays: Move[] = [];
  let choicesTried = 0;

  while (blank.outcome !== 'rows' && demands.length > 0) {
    const [demand, ...rest] = demands.toSorted((a, b) => urgency(b, last) - urgency(a, last)) as [Demand, ...Demand[]];
    demands = demands.filter((each) => each !== demand);
    const isChoice = demand.controls[0]!.domain === 'options';
    if (isChoice && urgency(demand, last) === 0 && ++choicesTried > CHOICES_TRIED) continue;
    let isFirst = true;
    for await (const way of demand.ways(last)) {
      if (!prober.canAsk(3)) return undefined;
      const tried = withMove(moves, way);
      const probe = await prober.ask(tried);
      // Only now that the list is known may the blank query turn out to have shown it.
      if ((blank as Probe).outcome === 'rows') return { moves: base, hit: blank };
      if (probe.outcome === 'rows' && !isLiteral(way, probe)) return opening(tried, probe, form);
      if (isFirst) firstWays.push(way);
      isFirst = false;
      // A page with much to say and no list shows a lone record.
      if (
        probe.outcome === 'empty' ||
        probe.outcome === 'rows' ||
        (probe.outcome === 'unknown' && probe.news.length > 1)
      )
        continue;
      const fillsChild = (each: Demand): boolean =>
        each.controls[0]!.domain === 'options' &&
        optionsOn(probe.form, each.controls[0]!).length > optionsOn(last.form, each.controls[0]!).length;
      const isSame = probe.news.join() === last.news.join();
      const asksOther = rest.some((each) => urgency(each, probe) > urgency(demand, probe)) && !isSame;
      if (
        asksOther ||
        rest.some(fillsChild) ||
        (isChoice && (probe.outcome === 'capped' || urgency(demand, last) % 2 === 1))
      ) {
        moves = tried;
        last = probe;
        break;
      }
      if (isChoice && (isSame || probe.outcome !== 'unknown')) break;
    }
  }
  if (blank.outcome === 'rows') return { moves: base, hit: blank };

  // A form may want several things, and not say which.
  const everything = firstWays.reduce(withMove, moves);
  const probe = prober.canAsk(2) ? await prober.ask(everything) : undefined;
  return probe?.outcome === 'rows' ? opening(everything, probe, form) : undefined;
}

/** A query that should be answered differently from this one. */
function contrast({ boxes: [box], choices }: SearchForm, { hit }: Opening): Move | undefined {
  if (box) return { settings: [[box.name, NONSENSE]] };
  const [choice] = choices;
  const used = [choice && chosenOption(choice), ...typedIn(hit.settings)];
  const other = choice && optionsOn(hit.form, choice).findLast((option) => !used.includes(option));
  return other === undefined ? undefined : { settings: [[choice!.name, other]] };
}

/** A query that gives results. What only results pages have may pass for them, so a second query has to change the list. */
export async function firstResults(prober: Prober, form: SearchForm, base: Move[]): Promise<Opening | undefined> {
  const found = await findLeastQuery(prober, form, base);
  const move = found && contrast(form, found);
  if (!move) return found;
  const { moves, hit } = found;
  const control = await prober.ask(withMove(moves, move));
  if (control.outcome !== 'rows' || textsOf(control).join() !== textsOf(hit).join()) return found;
  const hasAnother = findResults(hit.dom, hit.form, control.dom, typedIn(hit.settings)) !== undefined;
  const saysNothing = [findEmptySign, findRejectedSign].some((find) =>
    find(control.dom, [control.form], [], control.rows),
  );
  if (!hasAnother && !saysNothing) return found;
  prober.disown(control.dom);
  return findLeastQuery(prober, form, base);
}
