import type { Control } from '../../detect/forms/controls.js';
import { NonRetryableError, TemplateMismatchError } from '../../model/errors.js';
import type { Page } from '../../model/page.js';
import type { Input } from '../../model/task.js';
import { waitFor, type Typing } from '../driver.js';
import { holds, optionNamed, optionNames, valueOf } from '../naming.js';
import type { FieldHandle, WidgetDriver } from './widget.js';

/** Each is tried once the one before has left a field without its value. */
const TYPING_METHODS: Typing['method'][] = ['paste', 'keys', 'assign'];
const TAKES_KEYS = /^(text|search|email|tel|url|password|number)$/i;

/** Throws once every way of setting the field has been tried. */
export function typingMethod({ name }: FieldHandle, control: Control, input: Input, round: number): Typing['method'] {
  const method = TYPING_METHODS[round];
  if (method) return method;
  throw new NonRetryableError(`${name} does not keep the value "${String(input)}"; it holds "${valueOf(control)}"`);
}

export function setControl(
  { name, driver }: FieldHandle,
  control: Control,
  input: Input,
  typing: Typing,
): Promise<Page> {
  const { kind, element, backing, visible } = control;
  const inputs = [input].flat();
  const description = `setting ${name} to "${inputs.join('", "')}"`;
  if (kind === 'file') throw new TemplateMismatchError(`${name} takes a file, which a template cannot give`, name);
  if (kind === 'checkbox') return driver.click(element, description);
  if (inputs.length !== 1 && !('multiple' in element.attribs))
    throw new TemplateMismatchError(`${name} takes one value at a time`, name);
  if (kind === 'radio') return driver.click(optionNamed(control, String(input), name).element, description);
  if (kind === 'select') {
    const options = inputs.map((each) => optionNamed(control, each, name).element);
    return driver.choose(element, options, description);
  }
  const isEditable = visible && !backing && !('readonly' in element.attribs);
  const takesKeys = isEditable && TAKES_KEYS.test(element.attribs.type ?? 'text');
  return driver.type(backing ?? element, String(input), takesKeys ? typing : { method: 'assign' }, description);
}

/** A text box, select, radio group or checkbox. */
export function nativeWidget(field: FieldHandle): WidgetDriver {
  const { name, driver, patience } = field;
  let wasSet = false;

  async function readOptions(): Promise<string[]> {
    const control = await waitFor(driver, (dom) => field.controlOn(dom));
    if (control.kind === 'select' || control.kind === 'radio') return optionNames(control);
    throw new TemplateMismatchError(`${name} has no options to go through: it is a ${control.kind} field`, name);
  }

  return {
    async set(input, round) {
      // `holds` throws for an option that is not there yet, so that is waited for too.
      const unset = await waitFor(
        driver,
        (dom) => {
          const control = field.controlOn(dom);
          return holds(control, input, name, wasSet) ? undefined : control;
        },
        patience,
      );
      if (!unset) return false;
      wasSet = true;
      await setControl(field, unset, input, { method: typingMethod(field, unset, input, round) });
      return true;
    },
    async options() {
      let options = await readOptions();
      while (options.length === 0 && (await driver.waitForChange('brief'))) options = await readOptions();
      return options;
    },
  };
}
