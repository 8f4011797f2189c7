import type { Element } from 'domhandler';
import { locateVisible } from '../../dom/locate.js';
import { fold, textOf } from '../../dom/text.js';
import { NonRetryableError, TemplateMismatchError } from '../../model/errors.js';
import type { Snapshot } from '../../model/snapshot.js';
import type { Locator } from '../../template/template.js';
import { waitFor } from '../driver.js';
import { unlessMismatch, valueOf } from '../naming.js';
import { setControl, typingMethod } from './native.js';
import type { FieldHandle, WidgetDriver } from './widget.js';

const MOST_LISTED = 20;

/** A box whose value counts only once the suggestion with that text has been clicked. */
export function suggestionsWidget(field: FieldHandle, suggestions: Locator): WidgetDriver {
  const { name, driver } = field;
  /** What the box read after the click, which need not be what was typed. */
  let picked: string | undefined;

  function suggestionFor(dom: Snapshot, value: string): Element {
    const offered = locateVisible(dom, suggestions);
    const match = offered.find((element) => fold(textOf(element)) === fold(value));
    if (match) return match;
    const texts = offered.slice(0, MOST_LISTED).map((element) => textOf(element));
    throw new TemplateMismatchError(
      `${name} does not suggest "${value}". It suggests: ${texts.join(', ') || 'nothing'}`,
    );
  }

  return {
    async set(input, round) {
      const value = String(input);
      const control = await waitFor(driver, (dom) => field.controlOn(dom));
      if (valueOf(control) === picked) return false;
      await setControl(field, control, value, { method: typingMethod(field, control, input, round), keepsFocus: true });
      const suggestion = await waitFor(driver, (dom) => suggestionFor(dom, value)).catch((cause: unknown) => {
        // The template is right, and this one value is unknown to the site.
        throw cause instanceof TemplateMismatchError ? new NonRetryableError(cause.message, { cause }) : cause;
      });
      const { dom } = await driver.click(suggestion, `picking "${value}"`);
      picked = unlessMismatch(() => valueOf(field.controlOn(dom)));
      return true;
    },
  };
}
