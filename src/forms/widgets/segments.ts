import type { Element } from 'domhandler';
import { segmentsOf } from '../../detect/forms/faces.js';
import { outlineOf } from '../../dom/outline.js';
import { textOf } from '../../dom/text.js';
import { waitFor } from '../driver.js';
import { notKeptError, type FieldHandle, type WidgetDriver } from './widget.js';

const MOST_ROUNDS = 3;

/** The numbers of a value in the order of the segments. An ISO date fits segments in any order. */
function numbersFor(segments: Element[], value: string): string[] {
  const numbers = value.match(/\d+/g) ?? [];
  const limits = segments.slice(0, 3).map(({ attribs }) => Number(attribs['aria-valuemax']));
  const places = limits.map((limit) => (limit > 31 ? 0 : 1 + Number(limit > 13)));
  const isIso = /^\d{4}\D/.test(value) && new Set(places).size === 3;
  return isIso ? [...places.map((place) => numbers[place]!), ...numbers.slice(3)] : numbers;
}

/** A date box in which day, month and year are separate stops for the keyboard. */
export function segmentsWidget(field: FieldHandle): WidgetDriver {
  const { driver, name } = field;
  const segments = (): Promise<Element[]> =>
    waitFor(driver, (dom) => segmentsOf(field.controlOn(dom).element, outlineOf(dom)), field.patience);
  const shownIn = (segment: Element): string => (segment.attribs.value ?? textOf(segment)).replace(/^\D+$/, '');

  return {
    async set(input, round) {
      const found = await segments();
      const numbers = input === '' ? found.map(() => '') : numbersFor(found, String(input)).slice(0, found.length);
      const isHeld = (number: string, at: number): boolean => Number(shownIn(found[at]!)) === Number(number);
      if (numbers.length > 0 && numbers.every(isHeld)) return false;
      if (round >= MOST_ROUNDS) throw notKeptError(field, input, found.map((each) => textOf(each)).join(' '));
      field.note('typed');
      for (const [at, number] of numbers.entries()) {
        const segment = (await segments())[at]!;
        await driver.click(segment, `setting ${name}`, segment);
        await driver.type((await segments())[at]!, number, { method: 'keys', keepsFocus: true }, `setting ${name}`);
      }
      return true;
    },
  };
}
