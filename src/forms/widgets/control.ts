import type { Control } from '../../detect/forms/controls.js';
import { TemplateMismatchError } from '../../model/errors.js';
import { waitFor } from '../driver.js';
import { nativeWidget } from './native.js';
import { PickerWidget } from './picker.js';
import { segmentsWidget } from './segments.js';
import { TextWidget } from './text.js';
import type { FieldHandle, WidgetDriver } from './widget.js';

function widgetFor(field: FieldHandle, { kind, element, visible }: Control): WidgetDriver {
  const { name } = field;
  if (kind === 'file') throw new TemplateMismatchError(`${name} takes a file, which a template cannot give`, name);
  if (kind === 'face') return element.attribs.role === 'group' ? segmentsWidget(field) : new PickerWidget(field);
  if (kind !== 'text' && kind !== 'hidden') return nativeWidget(field);
  return visible && 'readonly' in element.attribs ? new PickerWidget(field) : new TextWidget(field);
}

/** A field that the template only names. The control on the page decides how it is worked. */
export function controlWidget(field: FieldHandle): WidgetDriver {
  let widget: WidgetDriver | undefined;
  const found = async (): Promise<WidgetDriver> =>
    (widget ??= widgetFor(field, await waitFor(field.driver, field.controlOn, field.patience)));
  return {
    set: async (input, round) => (await found()).set(input, round),
    async options() {
      const options = await (await found()).options?.();
      if (!options)
        throw new TemplateMismatchError(`${field.name} has no options to go through: it takes a date`, field.name);
      return options;
    },
  };
}
