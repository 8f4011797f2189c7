import type { Document, Element } from 'domhandler';
import { locate, locateVisible } from '../../dom/locate.js';
import { namesFor, selectorsFor, tagOf } from '../../dom/selectors.js';
import { textOf } from '../../dom/text.js';
import type { Sample } from './spec.js';

/** A locator whose first match in each sample is that sample's target, and which matches nothing where there is none. */
export function innerLocator(
  samples: Sample<Element | Document>[],
  targets: (Element | undefined)[],
  preferred: string[] = [],
): string | undefined {
  const at = targets.findIndex(Boolean);
  const target = targets[at]!;
  const own = [...namesFor(target), tagOf(target)];
  const bare = /^(h\d|time|address|article|main)$/.test(target.name) ? [target.name] : [];
  const firstIn = ({ page, node }: Sample<Element | Document>, locator: string): Element | undefined =>
    locateVisible(page, locator, node as Element)[0] ?? locate(page, locator, node)[0];
  return [...new Set([...preferred, ...bare, ...selectorsFor(target, samples[at]!.node, own)])].find((locator) =>
    samples.every((sample, index) => {
      const found = firstIn(sample, locator);
      return found === targets[index] || (!targets[index] && !textOf(found!));
    }),
  );
}
