import type { Element } from 'domhandler';
import { fold } from '../../dom/text.js';
import { lineage, walk } from '../../dom/tree.js';
import type { DetailPage } from '../detail.js';
import { Trait } from './trait.js';

/** The layout is learned from this many pages. */
const SAMPLED_PAGES = 20;
/** A mark belongs to the layout if this share of the sampled pages has it. */
const USUAL = 0.8;
/** Once this many pages have shown their row's key, one that does not is some other record's. */
const SURE_OF_KEY = 4;
const LONGEST_CAPTION = 40;
/** The surroundings of a value reach out until they hold this many marks, and never take in the site's whole frame. */
const NEARBY_MARKS = { least: 6, most: 60 };
const STRUCTURE = /^(dl|dt|dd|table|tr|th|td)$/;

/** What the believed pages of one entry of `detail` have in common. */
export interface DetailProfile {
  pages: number;
  /** In how many of them each field had a value. */
  filled: Map<string, number>;
  /** In how many of the sampled ones each mark stood near a value. */
  marks: Map<string, number>;
  /** For each field that the row shows too, whether the two have always agreed. */
  agrees: Map<string, boolean>;
  /** Their text holds their row's key. */
  showsKey: Trait;
  closingTags: Trait;
  /** A page has shown the `signedIn` sign. */
  showsSignedIn?: boolean;
  /** How many pages had none of the fields before any had one. */
  barePages: number;
  /** Pages with blanks that were believed before there was a layout to compare them with. */
  unconfirmed: { rowId: string; url: string; blanks: string[]; marks: Set<string> }[];
}

export function newDetailProfile(): DetailProfile {
  return {
    pages: 0,
    filled: new Map(),
    marks: new Map(),
    agrees: new Map(),
    showsKey: new Trait(SURE_OF_KEY),
    closingTags: new Trait(1),
    barePages: 0,
    unconfirmed: [],
  };
}

/** The short texts, classes and table parts in an element, up to `most` of them. Those that pages share are their layout. */
export function marksIn(root: Element, most = Infinity): Set<string> {
  const marks = new Set<string>();
  const order = (): 'stop' | undefined => (marks.size > most ? 'stop' : undefined);
  walk(root, {
    enter({ name, attribs }) {
      if (name === 'script' || name === 'style') return 'skip';
      if (attribs.class || STRUCTURE.test(name)) marks.add(`<${name} ${attribs.class ?? ''}`);
      return order();
    },
    text({ data }) {
      if (data.trim().length <= LONGEST_CAPTION && /\p{L}/u.test(data)) marks.add(fold(data));
      return order();
    },
  });
  return marks;
}

function marksNear(source: Element): Set<string> {
  let near = new Set<string>();
  for (const box of lineage(source).slice(1)) {
    const marks = marksIn(box, NEARBY_MARKS.most);
    if (marks.size > NEARBY_MARKS.most && near.size > 0) break;
    near = marks;
    if (near.size >= NEARBY_MARKS.least) break;
  }
  return near;
}

function count(counts: Map<string, number>, names: Iterable<string>): void {
  for (const name of names) counts.set(name, (counts.get(name) ?? 0) + 1);
}

export function addToProfile(profile: DetailProfile, { fields, blanks, sources }: DetailPage): void {
  count(
    profile.filled,
    Object.keys(fields).filter((name) => !blanks.includes(name)),
  );
  if (++profile.pages > SAMPLED_PAGES) return;
  count(profile.marks, new Set(sources.slice(0, 30).flatMap((source) => [...marksNear(source)])));
}

/** The fields that nearly all pages fill. */
export function usualFields({ pages, filled }: DetailProfile): string[] {
  return [...filled].flatMap(([name, times]) => (times >= USUAL * pages ? name : []));
}

/** The share of the layout that a page lacks. One page alone cannot tell its layout from its values. */
export function layoutLacked({ pages, marks }: DetailProfile, shown: Set<string>): number | undefined {
  const layout = [...marks].filter(([, times]) => times >= USUAL * Math.min(pages, SAMPLED_PAGES));
  if (pages < 2 || layout.length === 0) return undefined;
  return layout.filter(([mark]) => !shown.has(mark)).length / layout.length;
}
