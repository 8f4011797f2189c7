import type { Element } from 'domhandler';
import { locateVisible } from '../../dom/locate.js';
import { textOf } from '../../dom/text.js';
import { NonRetryableError, TemplateMismatchError } from '../../model/errors.js';
import type { Snapshot } from '../../model/snapshot.js';
import type { Locator } from '../../template/template.js';
import { waitFor, waitForTarget } from '../driver.js';
import type { FieldHandle, WidgetDriver } from './widget.js';

/** The things that `each: LOCATOR` goes through, by their text. Twins are numbered. */
function namedLinks(dom: Snapshot, each: Locator): Map<string, Element> {
  const links = new Map<string, Element>();
  for (const element of locateVisible(dom, each)) {
    const { title, value, 'aria-label': spoken } = element.attribs;
    const text = textOf(element) || spoken || title || value || 'untitled';
    let name = text;
    for (let twin = 2; links.has(name); twin++) name = `${text} #${twin}`;
    links.set(name, element);
  }
  return links;
}

/** A filter link often ends in a count, which changes as records come and go. */
const withoutCount = (text: string): string => text.replace(/\s*[([（]\s*[\d,. ]+[)\]）]$/, '');

/** Things to click, one for each value: filter links, or the items of a list that a click on `open` shows. */
export function linksWidget({ name, driver }: FieldHandle, each: Locator, open?: Locator): WidgetDriver {
  async function showLinks(): Promise<Map<string, Element>> {
    if (open) await driver.click(await waitForTarget(driver, open), `opening the list of ${name}`);
    return waitFor(driver, (dom) => {
      const links = namedLinks(dom, each);
      if (links.size === 0) throw new TemplateMismatchError(`${each} matches nothing that is visible`, name);
      return links;
    });
  }

  return {
    async set(input, round) {
      if (round > 0) return false;
      const wanted = String(input);
      const links = await showLinks();
      const link = links.get(wanted) ?? [...links].find(([text]) => withoutCount(text) === withoutCount(wanted))?.[1];
      if (!link) throw new NonRetryableError(`${name} no longer offers "${wanted}"`);
      await driver.click(link, `choosing ${name} "${wanted}"`);
      return true;
    },
    options: async () => [...(await showLinks()).keys()],
  };
}
