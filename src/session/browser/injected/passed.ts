import type { PassedRows } from '../../../model/page.js';
import type { Fold, foldRows } from './fold.js';

/** At `window[Symbol.for('deepcrawl.passed')]`. */
export interface Passed {
  /** What snapshots leave out. It is emptied as soon as any of it changes. */
  readonly elements: Set<Node>;
  /** Unset until this document has had rows passed. */
  rows: PassedRows | undefined;
  /** Adds elements, unless their text is no longer that which was read. Gives whether it did. */
  add(elements: HTMLElement[], texts: string[], before: number, rows: PassedRows): boolean;
  clear(): void;
}

/** Runs in every frame, and keeps the rows of a growing list that have been read. */
export function installPassed(newFold: typeof foldRows): void {
  /** A shorter list costs little to lay out, and is not touched. */
  const LEAST_FOLDED = 500;
  const observer = new MutationObserver(() => passed.clear());
  const unfolded: HTMLElement[] = [];
  let fold: Fold | undefined;

  /** Folding changes the rows too, which is no reason to read them again. */
  function afterFolding(): void {
    const isOwn = ({ attributeName }: MutationRecord): boolean =>
      /^(style|data-deepcrawl-.*)$/.test(attributeName ?? '');
    if (!observer.takeRecords().every(isOwn)) passed.clear();
  }

  const passed: Passed = {
    elements: new Set(),
    rows: undefined,
    add(elements, texts, before, rows) {
      const isAsRead = elements.every((element, at) => element.isConnected && element.textContent === texts[at]);
      if (!isAsRead || (passed.rows?.count ?? 0) !== before) return false;
      for (const element of elements) {
        passed.elements.add(element);
        unfolded.push(element);
        observer.observe(element, { subtree: true, childList: true, attributes: true, characterData: true });
      }
      passed.rows = rows;
      if (passed.elements.size >= LEAST_FOLDED) (fold ??= newFold(afterFolding)).add(unfolded.splice(0));
      return true;
    },
    clear() {
      observer.disconnect();
      passed.elements.clear();
      passed.rows = { count: 0, sum: 0 };
      unfolded.length = 0;
      fold?.undo();
    },
  };
  Object.defineProperty(window, Symbol.for('deepcrawl.passed'), { value: passed });
}
