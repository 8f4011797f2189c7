import { Document, type Element, type ParentNode } from 'domhandler';
import type { Frame } from 'playwright';
import { snapshotOf } from '../../dom/parse.js';
import { appendJson } from '../../dom/stored-page.js';
import { isHidden } from '../../dom/text.js';
import type { Popup } from '../../forms/driver.js';
import { NonRetryableError } from '../../model/errors.js';
import type { PassedRows } from '../../model/page.js';
import { BASE, HIDDEN, SPOKEN, type Snapshot } from '../../model/snapshot.js';
import { settledTree, type FrameTree } from './injected/tree.js';

/** Where an element of a snapshot lives in the browser. */
export interface Handle {
  frame: Frame;
  at: number;
}

export interface LiveSnapshot {
  dom: Snapshot;
  handleOf(element: Element): Handle | undefined;
  popups: Popup[];
  mayScroll: boolean;
  passedRows?: PassedRows;
  longPolls: string[];
  /** The addresses whose replies no script has looked at. */
  unread: string[];
  /** Adds up the frames' counts of changes. */
  version: number;
}

/** The number that a frame's `<iframe>` has in its parent's snapshot. */
async function placeOf(frame: Frame): Promise<number> {
  const owner = await frame.frameElement();
  const at = await owner.evaluate((node) =>
    (Reflect.get(window, Symbol.for('deepcrawl.elements')) as Node[]).indexOf(node),
  );
  await owner.dispose();
  return at;
}

/** Waits until a page and its visible frames have settled, and copies them into one snapshot. */
export async function capture(main: Frame, endlessPaths: string[]): Promise<LiveSnapshot> {
  const root = new Document([]);
  const frames = new Map<Frame, Element[]>();
  const trees: FrameTree[] = [];
  const popups: Popup[] = [];

  async function copy(frame: Frame, parent: ParentNode): Promise<void> {
    const tree = JSON.parse(
      await frame.evaluate(settledTree, [endlessPaths, HIDDEN, SPOKEN] as [string[], string, string]),
    ) as FrameTree;
    if (!tree.html) throw new NonRetryableError(`${tree.url} is over the limit of a million elements, or 1,000 levels`);
    const elements: Element[] = [];
    appendJson(parent, tree.html, elements);
    if (frame !== main) elements[0]!.attribs[BASE] = tree.base;
    frames.set(frame, elements);
    trees.push(tree);
    for (const { at, serial, isAtFocus } of tree.popups)
      popups.push({ element: elements[at]!, id: `${trees.length} ${serial}`, isAtFocus });
    // A lazy frame that has not begun to load has no address, and no script can run in it.
    for (const child of frame.childFrames().filter((each) => each.url() !== '')) {
      const owner = elements[await placeOf(child)];
      if (owner && !isHidden(owner)) await copy(child, owner);
    }
  }

  await copy(main, root);
  const { url, base } = trees[0]!;
  let handles: Map<Element, Handle> | undefined;
  const allHandles = (): [Element, Handle][] =>
    [...frames].flatMap(([frame, all]) => all.map((element, at): [Element, Handle] => [element, { frame, at }]));
  return {
    popups,
    dom: snapshotOf(root, url, base),
    mayScroll: trees.some(({ mayScroll }) => mayScroll),
    passedRows: trees.find(({ passedRows }) => passedRows)?.passedRows,
    version: trees.reduce((sum, { version }) => sum + version, 0),
    longPolls: trees.flatMap(({ longPolls }) => longPolls),
    unread: trees.flatMap(({ unread }) => unread),
    handleOf: (element) => (handles ??= new Map(allHandles())).get(element),
  };
}
