import type { Control } from '../../detect/forms/controls.js';
import type { Patience } from '../../model/page.js';
import type { Snapshot } from '../../model/snapshot.js';
import type { Input } from '../../model/task.js';
import type { PageDriver } from '../driver.js';

/** One field of a form that is being filled. */
export interface FieldHandle {
  name: string;
  driver: PageDriver;
  patience?: Patience;
  /** Throws a TemplateMismatchError if the page has no such control. */
  controlOn(dom: Snapshot): Control;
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
