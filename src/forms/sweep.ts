import type { Element } from 'domhandler';
import { NonRetryableError, RetryableError } from '../model/errors.js';
import type { Layout, Place, ScrollPosition, Track } from '../model/layout.js';
import type { Page } from '../model/page.js';
import type { PageDriver } from './driver.js';

const MOST_STEPS = 5000;
const MOST_REDRAWS = 10;
const SLACK = 2;

/** What a list draws on a page. */
export interface Drawn {
  items: Element[];
  /** What else moves with them, such as a grid's headers. */
  others?: Element[];
  /** The list itself says whether every column is drawn. */
  hasAllColumns?: boolean;
}

/** A list at one position of its box. `places` is empty if nothing round the list scrolls. */
export interface View {
  page: Page;
  items: Element[];
  places: Map<Element, Place>;
}

export interface SweepOptions {
  /** `undrawn` goes down only if the box has room for more than is drawn. `always` also finds what loads at its end. */
  down: 'never' | 'undrawn' | 'always';
  across?: boolean;
}

const isAtEnd = ({ position, view, extent }: Track): boolean => position + view >= extent - SLACK;

/** The next position, which leaves nothing unseen between it and what is drawn now. */
function stepOn({ position, view, extent, drawnTo }: Track, overlap: number): number {
  return Math.min(Math.max(position + view, drawnTo) - view * overlap, extent - view);
}

function hasUndrawnRows({ down, places: [first] }: Layout): boolean {
  if (!down || !first) return false;
  return down.position > 0 || down.extent - down.drawnTo > first.height / 2;
}

function nextAcross({ across }: Layout, { hasAllColumns }: Drawn): number | undefined {
  if (!across || hasAllColumns || isAtEnd(across)) return undefined;
  const isDrawn = across.extent - across.drawnTo <= SLACK && hasAllColumns === undefined;
  // Pinned columns may cover half of the box.
  return isDrawn ? undefined : stepOn(across, 0.5);
}

/**
 * Scrolls the box of a list from its start to its end, and gives each view on the way. A list that draws only what is
 * in sight has then shown every item. The first view is of the page as it stands, if that is at the start.
 */
export async function* sweep(
  driver: PageDriver,
  drawnOn: (page: Page) => Drawn,
  options: SweepOptions,
): AsyncGenerator<View> {
  let drawn!: Drawn;
  let layout!: Layout;
  async function look(position?: ScrollPosition): Promise<void> {
    if (position) await driver.scrollTo(position);
    drawn = drawnOn(driver.page);
    // Items that take their time, as those do that are fetched once the scrolling has stopped.
    while (position && drawn.items.length === 0 && (await driver.waitForChange('brief'))) drawn = drawnOn(driver.page);
    // Items that were replaced since the page was copied have no box, which would pass for a list that does not scroll.
    for (let redraws = 0; redraws < MOST_REDRAWS; redraws++) {
      const measured = await driver.measure(drawn.items, drawn.others);
      if (measured) {
        layout = measured;
        return;
      }
      drawn = drawnOn(await driver.refresh());
    }
    throw new RetryableError('a list is drawn anew too often to be read');
  }

  await look();
  const goesDown = options.down === 'always' || (options.down === 'undrawn' && hasUndrawnRows(layout));
  const down = goesDown && layout.down?.position ? 0 : undefined;
  const across = options.across && layout.across?.position ? 0 : undefined;
  if (down !== undefined || across !== undefined) await look({ down, across });

  // Content that is moved along with the scrolling would make the box wider without end.
  const widest = 2 * (layout.across?.extent ?? 0);
  for (let steps = 0; steps < MOST_STEPS; steps++) {
    const elements = [...drawn.items, ...(drawn.others ?? [])];
    const places = new Map(layout.places.map((place, at) => [elements[at]!, place]));
    yield { page: driver.page, items: drawn.items, places };

    const from: Layout = layout;
    const sideways = options.across ? nextAcross(from, drawn) : undefined;
    if (sideways !== undefined && sideways < widest) {
      await look({ across: sideways });
      if ((layout.across?.position ?? 0) > from.across!.position) continue;
    }
    if (!goesDown || !from.down) return;
    if (!isAtEnd(from.down)) {
      await look({ down: stepOn(from.down, 0.2), across: options.across ? 0 : undefined });
      if (layout.down?.position === from.down.position && layout.down.extent === from.down.extent) return;
    } else if (steps > 0 && (await driver.waitForChange('brief'))) await look();
    else return;
  }
  throw new NonRetryableError(`a list has not ended after ${MOST_STEPS} scrolls of its box`);
}
