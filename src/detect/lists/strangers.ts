import type { Element } from 'domhandler';
import { lastingClasses, tagOf } from '../../dom/selectors.js';
import { sumCaption } from '../../dom/sums.js';
import { cellsOf } from '../../dom/table.js';
import { textOf } from '../../dom/text.js';
import { childElements, descendants } from '../../dom/tree.js';

const MOST_CLAUSES = 3;
const MOST_PATHS = 40;
const MOST_STRANGERS = 200;
const QUOTABLE = /^[\p{L}\d .:：#-]{1,40}$/u;

/** Selectors that hold for an element by its classes and by how it is built. */
function traitsOf(element: Element): Set<string> {
  const queue = [{ inner: element, path: '' }];
  for (const { inner, path } of queue) {
    const children = childElements(inner).slice(0, MOST_PATHS - queue.length);
    queue.push(...children.map((child) => ({ inner: child, path: `${path}> ${tagOf(child)} ` })));
  }
  const parts = queue.slice(1);
  return new Set([
    ...lastingClasses(element).map((name) => `.${name}`),
    ...(cellsOf(element).some(({ attribs }) => 'colspan' in attribs) ? [':has(> [colspan])'] : []),
    ...parts.flatMap(({ inner }) => lastingClasses(inner).map((name) => `:has(.${name})`)),
    ...parts.map(({ path }) => `:has(${path.trim()})`),
  ]);
}

/** A selector by the whole text of a cell, which suits a row of sums or of headers: no record says just that. */
function byWording(stranger: Element, rows: Element[]): string[] {
  const cell = sumCaption(stranger) ?? descendants(stranger).find((each) => each.name === 'td' && textOf(each));
  const text = cell ? textOf(cell) : '';
  const saysIt = (row: Element): boolean =>
    textOf(row).includes(text) && descendants(row).some((part) => textOf(part) === text);
  const isCaption = QUOTABLE.test(text) && !/\d/.test(text) && !rows.some(saysIt);
  return isCaption ? [`:has(:text-is("${text}"))`] : [];
}

/**
 * What to add to a locator so that it keeps `rows` and leaves out `strangers`. Naming the strangers comes first, since
 * a record of a later page may lack what those of this page all have.
 */
export function excluding(strangers: Element[], rows: Element[]): string | undefined {
  if (strangers.length > MOST_STRANGERS) return undefined;
  const ofRows = rows.map(traitsOf);
  const isOwn = (trait: string): boolean => !ofRows.some((traits) => traits.has(trait));
  let left = strangers.map((stranger) => {
    const traits = traitsOf(stranger);
    const own = [...traits].filter(isOwn);
    const classes = own.filter((trait) => trait.startsWith('.'));
    return { traits, own: [...classes, ...byWording(stranger, rows), ...own] };
  });
  const all = left;
  const clauses: string[] = [];
  while (left.length > 0 && clauses.length < MOST_CLAUSES) {
    const reach = (trait: string): number => left.filter(({ own }) => own.includes(trait)).length;
    const [best] = left[0]!.own.toSorted((a, b) => reach(b) - reach(a));
    if (!best) break;
    clauses.push(best);
    left = left.filter(({ own }) => !own.includes(best));
  }
  if (left.length === 0) return `:not(${clauses.join(', ')})`;
  const common = [...ofRows[0]!].filter((trait) => ofRows.every((traits) => traits.has(trait)));
  const lackedBy = (some: typeof left): string | undefined =>
    common.find((trait) => !some.some(({ traits }) => traits.has(trait)));
  const rest = lackedBy(left);
  const isFirstChild = strangers.every((stranger) => childElements(stranger.parent!)[0] === stranger);
  return (
    lackedBy(all) ?? (rest && `${rest}:not(${clauses.join(', ')})`) ?? (isFirstChild ? ':not(:first-child)' : undefined)
  );
}
