import fc from 'fast-check';
import { seeded, templateOf } from '../../bench/plan/drive.js';
import { KINDS, eachOption, keywords, kinds, nameOf, names, register, rowsOf, years } from './register.js';

export const worlds = fc.record({
  seed: fc.nat(100_000),
  size: fc.nat(400),
  width: fc.constantFrom(1, 3, 40, 5000),
  tied: fc.constantFrom(0, 0.3, 0.9),
  blank: fc.constantFrom(0, 0, 0.02, 0.5),
  order: fc.constantFrom('none', 'up', 'down', 'name'),
  sortsAfterCutting: fc.boolean(),
  cap: fc.integer({ min: 1, max: 60 }),
  pageSize: fc.constantFrom(undefined, 7),
  totals: fc.boolean(),
  capping: fc.constantFrom('declared' as const, 'hidden' as const, 'refuses' as const),
  unstable: fc.constantFrom(false, false, false, true),
  splits: fc.shuffledSubarray(['range', 'options', 'prefix', 'keywords'], { maxLength: 3 }),
  showsField: fc.boolean(),
  maxSpan: fc.constantFrom(undefined, undefined, 700),
  byKind: fc.constantFrom(false, false, true),
  concurrency: fc.constantFrom(1, 2, 24),
});
export type World = typeof worlds extends fc.Arbitrary<infer Value> ? Value : never;

export function build(world: World) {
  const random = seeded(world.seed);
  const pick = <Item>(items: Item[]) => items[Math.floor(random() * items.length)];
  const tie = Math.floor(random() * world.width);
  const rows = rowsOf(world.size, () => ({
    year: random() < world.tied ? tie : Math.floor(random() ** 2 * world.width),
    kind: random() < world.blank ? null : pick(KINDS),
    name: Array.from({ length: random() < world.blank ? pick([0, 1, 2])! : 5 }, () => pick(['a', 'b', 'c'])).join(''),
    text: `w${Math.floor(random() ** 2 * 40)} w${Math.floor(random() * 40)}`,
  }));
  type Row = (typeof rows)[number];
  const compare = {
    none: () => 0,
    up: (a: Row, b: Row) => Number(a.year) - Number(b.year),
    down: (a: Row, b: Row) => Number(b.year) - Number(a.year),
    name: (a: Row, b: Row) => nameOf(a).localeCompare(nameOf(b)),
  }[world.order];
  const { cap, pageSize, capping, unstable, sortsAfterCutting } = world;
  // A cap that neither the template nor a total shows cannot be known.
  const totals = world.totals || capping === 'hidden';
  const site = register(sortsAfterCutting ? rows : rows.toSorted(compare), {
    cap,
    pageSize,
    totals,
    capping,
    unstable,
    arrange: (kept) => kept.toSorted(compare),
  });
  const split = world.splits.map((kind) => {
    const chosen = {
      range: years(0, world.width - 1, { maxSpan: world.maxSpan }),
      options: kinds,
      prefix: names({ alphabet: 'abc' }),
      keywords: keywords({ maxQueries: 15 }),
    }[kind]!;
    return world.showsField && kind !== 'keywords' ? chosen : { ...chosen, field: undefined };
  });
  const byKind = world.byKind && !world.splits.includes('options');
  const template = templateOf({ split, fields: byKind ? [eachOption('Kind')] : [] }, site);
  const wanted = rows.filter((row) => !byKind || row.kind !== null);
  return { site, template, wanted, options: { concurrency: world.concurrency, random } };
}

/** Without totals, nothing tells of a blank value that no answer showed, or of rows sorted only after the cut. */
export const provable = (world: World) =>
  (world.totals && world.capping !== 'refuses') ||
  world.capping === 'hidden' ||
  (world.blank === 0 && !(world.sortsAfterCutting && world.order !== 'none'));
