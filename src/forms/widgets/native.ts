import { findControls, type Control } from '../../detect/forms/controls.js';
import { faceOfSelect } from '../../detect/forms/faces.js';
import { TemplateMismatchError } from '../../model/errors.js';
import type { Page } from '../../model/page.js';
import type { Snapshot } from '../../model/snapshot.js';
import type { Input } from '../../model/task.js';
import { waitFor } from '../driver.js';
import { holds, optionNamed, optionNames, unlessMismatch } from '../naming.js';
import { FieldPopup } from '../popup.js';
import { pickItems } from './list.js';
import { PickerWidget } from './picker.js';
import { notKeptError, type FieldHandle, type WidgetDriver } from './widget.js';

const MOST_ROUNDS = 3;

function setControl({ name, driver }: FieldHandle, control: Control, input: Input): Promise<Page> {
  const { kind, element } = control;
  const inputs = [input].flat();
  const description = `setting ${name} to "${inputs.join('", "')}"`;
  if (kind === 'checkbox') return driver.click(element, description);
  if (inputs.length !== 1 && !('multiple' in element.attribs))
    throw new TemplateMismatchError(`${name} takes one value at a time`, name);
  if (kind === 'radio') return driver.click(optionNamed(control, String(input), name).element, description);
  const options = inputs.map((each) => optionNamed(control, each, name).element);
  return driver.choose(element, options, description);
}

/** The same field, as the widget that a script has drawn for its select. */
function styledField(field: FieldHandle): FieldHandle | undefined {
  const controlOn = (dom: Snapshot): Control => {
    const select = field.controlOn(dom);
    const face = select.kind === 'select' && faceOfSelect(dom, select, findControls(dom));
    if (!face) throw new TemplateMismatchError(`the drop-down of ${field.name} has gone`, field.name);
    return face;
  };
  return unlessMismatch(() => controlOn(field.driver.page.dom)) && { ...field, controlOn };
}

/** The page's scripts may listen to the widget and not to its select, so the widget is tried first. */
async function pickOnFace(field: FieldHandle, text: string): Promise<void> {
  const styled = styledField(field);
  if (!styled) return;
  const popup = new FieldPopup(styled);
  if (!(await popup.open())) return;
  await pickItems(styled, popup, [text]).catch((error: unknown) => {
    // The widget may call the option something else, and then the select is set.
    if (!(error instanceof TemplateMismatchError)) throw error;
    return popup.close();
  });
}

/** A select, radio group or checkbox. */
export function nativeWidget(field: FieldHandle): WidgetDriver {
  const { name, driver, patience } = field;
  let picker: WidgetDriver | undefined;

  async function readOptions(): Promise<string[]> {
    const control = await waitFor(driver, field.controlOn);
    if (control.kind !== 'checkbox') return optionNames(control);
    throw new TemplateMismatchError(`${name} has no options to go through: it is a checkbox`, name);
  }

  /** Some widgets keep the options to themselves, or fetch them as one types. */
  async function pickerIfBare(): Promise<WidgetDriver | undefined> {
    const styled = styledField(field);
    const isBare = styled && (await readOptions()).length <= 1;
    return isBare ? new PickerWidget(styled) : undefined;
  }

  return {
    async set(input, round) {
      const isListed = (): unknown => unlessMismatch(() => holds(field.controlOn(driver.page.dom), input, name, true));
      if (round === 0 && isListed() === undefined) picker = await pickerIfBare();
      if (picker) return picker.set(input, round);
      // `holds` throws for an option that is not there yet, so that is waited for too.
      const look = (dom: Snapshot): Control | undefined => {
        const control = field.controlOn(dom);
        return holds(control, input, name, true) ? undefined : control;
      };
      const unset = await waitFor(driver, look, patience);
      if (!unset) return false;
      const chosen = unset.options.filter(({ selected }) => selected).map(({ text }) => text);
      if (round >= MOST_ROUNDS) throw notKeptError(field, input, chosen.join(', '));
      const sent = driver.exchanges.length;
      const isSingleSelect = unset.kind === 'select' && !('multiple' in unset.element.attribs);
      if (isSingleSelect && round === 0 && !Array.isArray(input))
        await pickOnFace(field, optionNamed(unset, input, name).text);
      const stillUnset = unlessMismatch(() => look(driver.page.dom));
      // A click that has loaded another page is not made again here.
      const hasLeft = driver.exchanges.slice(sent).some(({ kind }) => kind === 'page');
      if (stillUnset && !hasLeft) await setControl(field, stillUnset, input);
      return true;
    },
    async options() {
      let options = await readOptions();
      while (options.length === 0 && (await driver.waitForChange('brief'))) options = await readOptions();
      const styled = options.length === 0 ? styledField(field) : undefined;
      return styled ? new PickerWidget(styled).options() : options;
    },
  };
}
