import type { Control } from '../../detect/forms/controls.js';
import { ValueNotKeptError } from '../../model/errors.js';
import type { Patience } from '../../model/page.js';
import type { Snapshot } from '../../model/snapshot.js';
import type { Input } from '../../model/task.js';
import type { PageDriver } from '../driver.js';

/**
 * How a field was set, where a script stands between the box and the request: text that the script took notice of, or
 * clicks and steps. That the box then shows the value does not prove that the page has taken it.
 */
export type Scripted = 'typed' | 'picked';

/** One field of a form that is being filled. */
export interface FieldHandle {
  name: string;
  driver: PageDriver;
  patience?: Patience;
  /** Throws a TemplateMismatchError if the page has no such control. */
  controlOn: (dom: Snapshot) => Control;
  dateFormat?: string;
  /** Its values are made up, so a suggestion that happens to match is not clicked. */
  isFreeText?: boolean;
  note(way: Scripted): void;
}

export function notKeptError({ name }: FieldHandle, input: Input, shown: string): ValueNotKeptError {
  return new ValueNotKeptError(`${name} does not keep the value "${String(input)}"; it holds "${shown}"`);
}

/** Works one kind of control, for one filling of a form. */
export interface WidgetDriver {
  /**
   * Makes the field hold `input`, and gives whether that took any action. It is called until no field of the form needs
   * any, and `round` counts those calls from 0.
   */
  set(input: Input, round: number): Promise<boolean>;
  /** The values that `each` goes through. */
  options?(): Promise<string[]>;
}
