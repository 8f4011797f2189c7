import { locateVisible } from '../../dom/locate.js';
import { NonRetryableError, TemplateMismatchError } from '../../model/errors.js';
import type { Locator } from '../../template/template.js';
import { waitFor, waitForTarget } from '../driver.js';
import { OpenList } from '../open-list.js';
import type { FieldHandle, WidgetDriver } from './widget.js';

/** Things to click, one for each value: filter links, or the items of a list that a click on `open` shows. */
export function linksWidget({ name, driver }: FieldHandle, each: Locator, open?: Locator): WidgetDriver {
  async function showLinks(): Promise<OpenList> {
    if (open) await driver.click(await waitForTarget(driver, open), `opening the list of ${name}`);
    await waitFor(driver, (dom) => {
      if (locateVisible(dom, each).length === 0)
        throw new TemplateMismatchError(`${each} matches nothing that is visible`, name);
    });
    return new OpenList(driver, ({ dom }) => locateVisible(dom, each), open ? 'always' : 'undrawn');
  }

  return {
    async set(input, round) {
      if (round > 0) return false;
      const wanted = String(input);
      const link = await (await showLinks()).find(wanted);
      if (!link) throw new NonRetryableError(`${name} no longer offers "${wanted}"`);
      await driver.click(link.element, `choosing ${name} "${wanted}"`);
      return true;
    },
    options: async () => (await (await showLinks()).all()).map((link) => link.name),
  };
}
