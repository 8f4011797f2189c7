import type { Element } from 'domhandler';
import { locateVisible } from '../../dom/locate.js';
import { outlineOf } from '../../dom/outline.js';
import { byAttribute, namesFor } from '../../dom/selectors.js';
import { closest } from '../../dom/tree.js';
import type { Snapshot } from '../../model/snapshot.js';
import { faceOf, isNativeButton, spokenNames } from '../buttons.js';
import { plain, squeeze, wordPattern } from '../wording.js';

const LONGEST_FACE = 40;
const CSV = wordPattern('csv');
const SPREADSHEET = wordPattern('excel|xlsx?|spreadsheet');
/** An export that is sent or queued leaves a trace, and one that takes in data changes the site. */
const NOT_A_DOWNLOAD = wordPattern('e-?mail|send|request|order|schedule|import|upload|template|selected|导入|上传');

export interface ExportControl {
  element: Element;
  locator: string;
}

/** The link or button outside the rows that names a table's format. CSV comes first, being the smaller. */
export function findExportControl(page: Snapshot, rows: Element[]): ExportControl | undefined {
  const outline = outlineOf(page);
  const records = new Set(rows);
  const controls = outline.elements
    .filter((element) => (element.name === 'a' || isNativeButton(element)) && outline.isVisible(element))
    .filter((element) => !closest(element, (around) => records.has(around)))
    .map((element) => ({ element, says: plain(faceOf(element)) || spokenNames(element, outline).join(' ') }))
    .filter(({ says }) => says.length <= LONGEST_FACE && !NOT_A_DOWNLOAD.test(says));
  const { element } =
    controls.find(({ says }) => CSV.test(says)) ?? controls.find(({ says }) => SPREADSHEET.test(says)) ?? {};
  if (!element) return undefined;
  const face = squeeze(faceOf(element));
  const locator = [
    ...(face && !/["\d]/.test(face) ? [`text="${face}"`] : []),
    ...namesFor(element).map((name) => element.name + name),
    ...['title', 'aria-label'].filter((key) => element.attribs[key]).map((key) => byAttribute(element, key)),
  ].find((each) => {
    const [first] = locateVisible(page, each);
    return first !== undefined && outline.holds(element, first);
  });
  return locator ? { element, locator } : undefined;
}
