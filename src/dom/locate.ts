import type { Document, Element } from 'domhandler';
import type { Snapshot } from '../model/snapshot.js';
import type { Locator } from '../template/template.js';
import { byText, textPattern } from './locate-text.js';
import { byXpath } from './locate-xpath.js';
import { rowsOfText } from './text-table.js';
import { isHidden } from './text.js';

/** The matches of a locator under `scope`, in document order, hidden ones included. */
export function locate(snapshot: Snapshot, locator: Locator, scope: Element | Document = snapshot.root): Element[] {
  if (locator.startsWith('text=')) return byText(scope, locator.slice(5));
  if (locator.startsWith('xpath=')) return byXpath(snapshot.root, scope, locator.slice(6));
  if (locator.startsWith('lines=')) return locate(snapshot, locator.slice(6), scope).flatMap(rowsOfText);
  return snapshot.$(scope).find(locator.replace(/^css=/, '')).toArray();
}

export function locateVisible(snapshot: Snapshot, locator: Locator, scope?: Element): Element[] {
  return locate(snapshot, locator, scope).filter((element) => !isHidden(element));
}

/** The text of the first dialog that a `text=` sign matches. */
export function dialogShowing(snapshot: Snapshot, sign: Locator): string | undefined {
  if (!sign.startsWith('text=')) return undefined;
  const { pattern } = textPattern(sign.slice(5));
  return snapshot.dialogs.find((dialog) => dialog.search(pattern) >= 0);
}
