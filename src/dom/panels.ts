import type { Element } from 'domhandler';
import { prevElementSibling } from 'domutils';
import { HIDDEN } from '../model/snapshot.js';
import { hidesInMarkup } from './parse.js';
import { isHidden } from './text.js';
import { childElements, descendants, lineage } from './tree.js';

const PANEL_CLASS = /accordion|collaps|(^|[\s_-])tabs?[_-]{0,2}(pane|panel|content|item|body)/i;
const TOGGLE_CLASS = /accordion|collaps|toggle|expand/i;
const TARGET_ATTRIBUTES = ['aria-controls', 'data-bs-target', 'data-target', 'href'];

/** The ids that the controls of a page lead to. */
interface Targets {
  /** By a control that says that it opens a panel. */
  toggled: Set<string>;
  /** By any link within the page. */
  linked: Set<string>;
}

const targetsByRoot = new WeakMap<Element, Targets>();
const knownPanels = new WeakMap<Element, boolean>();

function opensPanel({ attribs }: Element): boolean {
  if (attribs['aria-expanded'] === 'false' || attribs.role === 'tab') return true;
  return /^(collapse|tab|pill)$/.test(attribs['data-bs-toggle'] ?? attribs['data-toggle'] ?? '');
}

function targetsAround(element: Element): Targets {
  const root = lineage(element).at(-1)!;
  const known = targetsByRoot.get(root);
  if (known) return known;
  const targets: Targets = { toggled: new Set(), linked: new Set() };
  for (const control of descendants(root)) {
    const { attribs } = control;
    if (attribs.href?.startsWith('#')) targets.linked.add(attribs.href.slice(1));
    if (!opensPanel(control)) continue;
    const ids = TARGET_ATTRIBUTES.flatMap((name) => attribs[name]?.split(/\s+/) ?? []);
    for (const id of ids) targets.toggled.add(id.replace(/^#/, ''));
  }
  targetsByRoot.set(root, targets);
  return targets;
}

/** Tabs made by hand: links lead to boxes of one class, of which one shows. */
function isLinkedTab(box: Element): boolean {
  const { linked } = targetsAround(box);
  const isLinked = ({ attribs }: Element): boolean => Boolean(attribs.id) && linked.has(attribs.id!);
  const firstClass = ({ attribs }: Element): string | undefined => attribs.class?.split(/\s+/)[0];
  if (!isLinked(box)) return false;
  return childElements(box.parent!).some(
    (other) => isLinked(other) && firstClass(other) === firstClass(box) && !isHidden(other),
  );
}

/** An accordion made by hand: the box comes right after a heading that can be clicked. */
function followsToggle(box: Element): boolean {
  const before = prevElementSibling(box);
  if (!before || HIDDEN in before.attribs) return false;
  if (opensPanel(before) || TOGGLE_CLASS.test(before.attribs.class ?? '')) return true;
  const isClickable = ({ name, attribs }: Element): boolean => name === 'button' || 'onclick' in attribs;
  return /^(h\d|dt|legend)$/.test(before.name) && [before, ...descendants(before)].some(isClickable);
}

function looksLikePanel(box: Element): boolean {
  const { name, attribs } = box;
  // A table row that folds out holds more about the row above it.
  if (name === 'tr' || name === 'td' || name === 'dialog') return false;
  if (attribs.role === 'tabpanel' || attribs.hidden === 'until-found') return true;
  if (PANEL_CLASS.test(attribs.class ?? '')) return true;
  if (attribs.id && targetsAround(box).toggled.has(attribs.id)) return true;
  return isLinkedTab(box) || followsToggle(box);
}

function isPanel(box: Element): boolean {
  if (!knownPanels.has(box)) knownPanels.set(box, looksLikePanel(box));
  return knownPanels.get(box)!;
}

/**
 * The closed tab or accordion panel that holds a hidden element, if opening panels is all that it takes to see it.
 * The content of a closed `<details>` is never marked as hidden, so it needs no rule here.
 */
export function closedPanelOf(element: Element): Element | undefined {
  const hiding = lineage(element).filter((box) => HIDDEN in box.attribs || hidesInMarkup(box));
  return hiding.every(isPanel) ? hiding[0] : undefined;
}

/** Whether a person can see an element, at most after opening a tab or panel. */
export function isWithinReach(element: Element): boolean {
  return !isHidden(element) || closedPanelOf(element) !== undefined;
}
