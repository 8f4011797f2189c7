import type { Layout, ScrollPosition } from '../../../model/layout.js';
import type { PassedRows } from '../../../model/page.js';
import type { Boxes } from './boxes.js';
import type { Passed } from './passed.js';
import type { Watch } from './watch.js';

export type Gesture =
  /** Only marks the start of an action. */
  | { kind: 'begin' }
  /** The mouse may also land on another part of the widget `within`. */
  | { kind: 'click'; byMouse: boolean; mayBeUndone?: boolean; within?: number }
  /** Puts the page's forms back as they were before the last click that `mayBeUndone`. */
  | { kind: 'undo' }
  | { kind: 'back' }
  | { kind: 'focus'; selects: boolean }
  /** Ends typing. The field is left, unless a script has taken notice of it. */
  | { kind: 'typed'; keepsFocus: boolean }
  /** Takes the focus from whatever has it. */
  | { kind: 'leave' }
  | { kind: 'assign'; value: string; isSilent?: boolean }
  | { kind: 'choose'; options: number[] }
  | { kind: 'scroll'; box?: number }
  /** The element and the first `count` less one of the `others` are the items of a list. */
  | { kind: 'measure'; others: number[]; count: number }
  | { kind: 'scroll to'; position: ScrollPosition }
  /** Later snapshots leave out the element and the `others`. `before` is how many rows they leave out already. */
  | { kind: 'pass'; others: number[]; texts: string[]; before: number; rows: PassedRows }
  | { kind: 'outline' | 'conceal'; others: number[] };

export type Effect =
  | { kind: 'done' | 'gone' | 'at-end' | 'focused' }
  | { kind: 'layout'; layout: Layout }
  | { kind: 'point'; x: number; y: number }
  | { kind: 'invalid'; message: string };

/** Runs in a frame, and acts on the element with this number in its last snapshot. */
export async function perform([at, gesture]: [number, Gesture]): Promise<Effect> {
  const elements = (Reflect.get(window, Symbol.for('deepcrawl.elements')) ?? []) as HTMLElement[];
  const element = elements[at];
  const DONE = { kind: 'done' } as const;
  const watch = Reflect.get(window, Symbol.for('deepcrawl.watch')) as Watch | undefined;
  const boxes = Reflect.get(window, Symbol.for('deepcrawl.boxes')) as Boxes;
  if (gesture.kind === 'scroll to') {
    boxes.scrollTo(gesture.position);
    return DONE;
  }
  if (gesture.kind !== 'typed' && gesture.kind !== 'scroll' && !('others' in gesture)) watch?.begin();
  if (gesture.kind === 'leave') {
    (document.activeElement as HTMLElement | null)?.blur();
    return DONE;
  }
  const UNDO = Symbol.for('deepcrawl.undo');
  if (gesture.kind === 'undo') (Reflect.get(window, UNDO) as (() => void) | undefined)?.();
  if (gesture.kind === 'back') history.back();
  if (gesture.kind === 'begin' || gesture.kind === 'undo' || gesture.kind === 'back') return DONE;
  if (gesture.kind === 'measure') {
    const measured = [at, ...gesture.others].map((each) => elements[each]!);
    if (!measured.every((each) => each?.isConnected)) return { kind: 'gone' };
    return { kind: 'layout', layout: boxes.measure(measured, gesture.count) };
  }
  if (!element?.isConnected) return gesture.kind === 'typed' ? DONE : { kind: 'gone' };
  const announce = (...types: string[]): void => {
    for (const type of types) element.dispatchEvent(new Event(type, { bubbles: true, composed: true }));
  };

  /** A script that posts a form first writes its arguments into hidden fields, and often disables the buttons. */
  function rememberForms(): void {
    const HIDDEN_INPUTS = 'form input[type=hidden i]';
    const parts = new Set(document.querySelectorAll(`form, button, input[type=submit i], ${HIDDEN_INPUTS}`));
    const saved = Array.from(parts).flatMap((part) =>
      ['action', 'target', 'value', 'disabled'].map((name) => ({ part, name, value: part.getAttribute(name) })),
    );
    Reflect.set(window, UNDO, () => {
      for (const input of document.querySelectorAll(HIDDEN_INPUTS)) if (!parts.has(input)) input.remove();
      for (const { part, name, value } of saved) {
        if (value === null) part.removeAttribute(name);
        else part.setAttribute(name, value);
      }
    });
  }

  function click(target: HTMLElement, byMouse: boolean, widget: HTMLElement | undefined): Effect {
    const { form, type, formNoValidate } = target as HTMLButtonElement;
    const isChecked = type === 'submit' && form && !form.noValidate && !formNoValidate;
    const invalid = isChecked && form.querySelector<HTMLInputElement>(':is(input, select, textarea):invalid');
    if (invalid)
      return {
        kind: 'invalid',
        message: `${invalid.labels?.[0]?.innerText || invalid.name}: ${invalid.validationMessage}`,
      };
    const { x, y } = boxes.middleOf(target);
    const hit = (target.getRootNode() as Document).elementFromPoint(x, y);
    if (byMouse && (widget ?? target).contains(hit)) return { kind: 'point', x, y };
    // The mouse cannot reach it: it is covered, in a frame, or an input that a styled widget stands for.
    for (const name of ['pointerdown', 'mousedown', 'pointerup', 'mouseup', 'click']) {
      const event = new PointerEvent(name, {
        bubbles: true,
        cancelable: true,
        composed: true,
        view: window,
        clientX: x,
        clientY: y,
      });
      (target.contains(hit) ? hit! : target).dispatchEvent(event);
    }
    return DONE;
  }

  switch (gesture.kind) {
    case 'click': {
      const target = await boxes.reveal(element);
      if (gesture.mayBeUndone) rememberForms();
      return target ? click(target, gesture.byMouse, elements[gesture.within ?? -1]) : { kind: 'gone' };
    }
    case 'scroll':
      return boxes.scrollPast(element, elements[gesture.box ?? -1]) ? DONE : { kind: 'at-end' };
    case 'focus':
      element.focus();
      if (gesture.selects && 'select' in element) (element as HTMLInputElement).select();
      return (element.getRootNode() as Document).activeElement === element ? DONE : { kind: 'gone' };
    case 'typed':
      if (gesture.keepsFocus || !watch?.isQuiet()) return { kind: 'focused' };
      element.blur();
      return DONE;
    case 'assign':
      // Frameworks watch the element's own setter, and take a value set through it for no news.
      Reflect.set(Object.getPrototypeOf(element) as object, 'value', gesture.value, element);
      if (!gesture.isSilent) announce('input', 'change');
      return DONE;
    case 'choose':
      for (const option of (element as HTMLSelectElement).options) option.selected = false;
      for (const option of gesture.options) (elements[option] as HTMLOptionElement).selected = true;
      announce('input', 'change');
      return DONE;
    case 'pass': {
      const passed = Reflect.get(window, Symbol.for('deepcrawl.passed')) as Passed;
      const all = [at, ...gesture.others].map((each) => elements[each]!);
      return passed.add(all, gesture.texts, gesture.before, gesture.rows) ? DONE : { kind: 'gone' };
    }
    case 'conceal':
      for (const other of [at, ...gesture.others]) elements[other]!.style.setProperty('opacity', '0', 'important');
      return DONE;
    case 'outline':
      for (const each of [element, ...gesture.others.map((other) => elements[other]!)]) {
        const outline = { outline: '3px solid #e8590c', outlineOffset: '-1px' };
        each.animate([outline, outline], 1500);
      }
      return DONE;
  }
}
