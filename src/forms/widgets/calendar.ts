import type { Element } from 'domhandler';
import { textOf } from '../../dom/text.js';
import { childElements } from '../../dom/tree.js';
import { RetryableError, TemplateMismatchError } from '../../model/errors.js';
import { monthNumber, type Panel } from '../calendar-view.js';
import { isDisabledItem } from '../list-items.js';
import type { FieldPopup } from '../popup.js';
import type { WrittenDay } from '../written-days.js';
import type { FieldHandle } from './widget.js';

/** A century, month by month. */
const MOST_TURNS = 1200;

/** Turns one panel of an open calendar to a month, and learns on the way what each arrow does to it. */
class MonthTurner {
  readonly #field: FieldHandle;
  readonly #popup: FieldPopup;
  /** 0 for the first panel, -1 for the last. */
  readonly #place: number;
  /** By its place among the arrows, how many months each has moved the panel. */
  readonly #moves = new Map<number, number>();
  readonly #useless = new Set<'year' | 'month'>();

  constructor(field: FieldHandle, popup: FieldPopup, place: number) {
    this.#field = field;
    this.#popup = popup;
    this.#place = place;
  }

  /** Gives the panel that shows the month, if one can be made to. */
  async turnTo(month: number): Promise<Panel | undefined> {
    for (let turns = 0; turns < MOST_TURNS; turns++) {
      const panels = this.#popup.calendar?.panels ?? [];
      // Panels that turn one by one may each stand for one end of a range.
      const turnsAlone = (panel: Panel): boolean =>
        new Set(panel.arrows.map(({ months }) => Math.sign(months))).size > 1;
      const own = panels.at(this.#place);
      const showing = panels.find((panel) => panel.month === month);
      if (own?.month === month) return own;
      if (!own || (showing && !panels.every(turnsAlone)) || !(await this.#turn(own, panels, month))) return showing;
    }
    return undefined;
  }

  get #month(): number | undefined {
    return this.#popup.calendar?.panels.at(this.#place)?.month;
  }

  /** Takes one step towards the month, and gives false if there is none to take. */
  async #turn(own: Panel, panels: Panel[], month: number): Promise<boolean> {
    const year = Math.floor(month / 12);
    const isOtherYear = Math.floor(own.month / 12) !== year;
    const unit = isOtherYear ? 'year' : 'month';
    const control = isOtherYear ? own.yearControl : own.monthSelect;
    if (control && !this.#useless.has(unit)) {
      await (isOtherYear ? this.#setYear(control, year) : this.#choose(control, childElements(control)[month % 12]!));
      if (this.#month === own.month) this.#useless.add(unit);
      return true;
    }

    const distance = month - own.month;
    const ownFirst = [own, ...panels.filter((panel) => panel !== own)].flatMap(({ arrows }) => arrows);
    const arrows = ownFirst.map(({ element, months }, at) => ({ element, at, months: this.#moves.get(at) ?? months }));
    const left = ({ months }: { months: number }): number => Math.abs(distance - months);
    const helpful = arrows.filter((arrow) => left(arrow) < Math.abs(distance)).sort((a, b) => left(a) - left(b));
    // Far from the month, an arrow that has not been tried may turn out to move by years.
    const isSlow = Math.abs(distance) > 12 && Math.abs(helpful[0]?.months ?? 0) < 12;
    const arrow = (isSlow && helpful.find(({ at }) => !this.#moves.has(at))) || helpful[0];
    if (!arrow) return false;
    await this.#field.driver.click(arrow.element, `turning the calendar of ${this.#field.name}`);
    this.#moves.set(arrow.at, (this.#month ?? own.month) - own.month);
    return true;
  }

  async #setYear(control: Element, year: number): Promise<void> {
    const { driver, name } = this.#field;
    if (control.name !== 'select') {
      await driver.type(control, String(year), { method: 'keys', keepsFocus: true }, `setting the year of ${name}`);
      return;
    }
    // A select may list only the years round the one that shows.
    const distance = (option: Element): number => Math.abs(Number(/\d{4}/.exec(textOf(option))?.[0] ?? 0) - year);
    await this.#choose(control, childElements(control).sort((a, b) => distance(a) - distance(b))[0]!);
  }

  async #choose(select: Element, option: Element): Promise<void> {
    await this.#field.driver.choose(select, [option], `turning the calendar of ${this.#field.name}`);
  }
}

/** Clicks days in the calendar that is open: one, or both ends of a range. */
export async function pickDays(field: FieldHandle, popup: FieldPopup, days: WrittenDay[]): Promise<void> {
  const { driver, name } = field;
  for (const [at, { year, month, day }] of days.entries()) {
    const panel = await new MonthTurner(field, popup, at === 0 ? 0 : -1).turnTo(monthNumber(year, month));
    const cell = panel?.days[day - 1];
    const written = [year, month, day].join('-');
    if (!popup.calendar) throw new RetryableError(`the calendar of ${name} closed before ${written} was picked`);
    if (!cell) throw new TemplateMismatchError(`the calendar of ${name} does not go to ${written}`, name, written);
    await driver.click(cell, `picking ${written} for ${name}`);
  }
  const confirm = popup.calendar?.confirm;
  if (confirm && !isDisabledItem(confirm)) await driver.click(confirm, `confirming ${name}`);
}
