import { TemplateMismatchError } from '../model/errors.js';
import type { Patience } from '../model/page.js';
import type { Setting } from '../model/task.js';
import { mapTexts } from '../template/secrets.js';
import type { Step } from '../template/template.js';
import { waitForTarget, type PageDriver } from './driver.js';

/** Does a `fill` step. It is passed in because a form's field may in turn be set by steps. */
export type Fill = (settings: Setting[], patience: Patience) => Promise<void>;

/** Runs a step, and gives whether its target was there. `value` stands in for `${value}`. */
export async function performStep(driver: PageDriver, fill: Fill, written: Step, value?: string): Promise<boolean> {
  const step = value === undefined ? written : mapTexts(written, (text) => text.replaceAll('${value}', () => value));
  const patience = step.optional ? 'brief' : 'long';
  try {
    if (step.kind === 'click')
      await driver.click(await waitForTarget(driver, step.target, patience), `clicking ${step.target}`);
    if (step.kind === 'wait') await waitForTarget(driver, step.target, patience);
    if (step.kind === 'fill') await fill(step.fields, patience);
    if (step.kind === 'press') await driver.press(step.key);
    if (step.kind === 'goto') await driver.goto(new URL(step.url, driver.page.dom.base).href);
    if (step.kind === 'hook') await driver.runHook(step.name, value);
    return true;
  } catch (error) {
    if (error instanceof TemplateMismatchError && step.optional) return false;
    throw error;
  }
}
