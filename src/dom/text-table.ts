// Lines of plain text, as in a `<pre>`, made into a table so that they are read as any other is.
import { Element, Text } from 'domhandler';
import { appendChild } from 'domutils';
import { walkText } from './text.js';
import { closest } from './tree.js';

/** A header may have a title of this many lines above it. */
const MOST_TITLE_LINES = 4;
const RULE = /^[\s\-=_+|*~─═┼]*$/;
const COUNT = /^\s*\(?\d[\d,.]* (rows?|records?|results?|entries|items)\b[^\d]{0,20}$/i;
const SEPARATORS = ['\t', '|'];

const tables = new WeakMap<Element, Element[]>();
const sources = new WeakMap<Element, Element>();

/** A header's title, and where it stands in its line. */
interface Title {
  from: number;
  to: number;
}

const titlesIn = (line: string): Title[] =>
  [...line.matchAll(/\S+(?: \S+)*/g)].map(({ 0: text, index }) => ({ from: index, to: index + text.length }));

/** Each word goes under the title that it overlaps most, or else the last one before it. So blank cells stay blank. */
function cutUnder(titles: Title[], line: string): string[] {
  const cells = titles.map((): string[] => []);
  for (const { 0: word, index: from } of line.matchAll(/\S+/g)) {
    const overlaps = titles.map((title) => Math.min(title.to, from + word.length) - Math.max(title.from, from));
    const most = Math.max(...overlaps);
    const column = most > 0 ? overlaps.indexOf(most) : titles.findLastIndex((title) => title.from <= from);
    cells[Math.max(column, 0)]!.push(word);
  }
  return cells.map((words) => words.join(' '));
}

/** How the lines under this one are cut into cells, if it may be their header. */
function cutterFor(header: string): ((line: string) => string[]) | undefined {
  if (/\d/.test(header)) return undefined;
  const separator = SEPARATORS.find((each) => header.includes(each));
  if (separator) return (line) => line.split(separator);
  const titles = titlesIn(header);
  return titles.length > 1 ? (line) => cutUnder(titles, line) : undefined;
}

function linesIn(box: Element): string[] {
  let text = '';
  // The first piece is the space that marks the edge of a block, which would shift the first line.
  let hasEntered = false;
  walkText(box, {
    text: (data) => (text += hasEntered ? data : ''),
    enter({ name }) {
      hasEntered = true;
      if (name === 'br') text += '\n';
    },
  });
  return text.split(/\r?\n/).filter((line) => !RULE.test(line) && !COUNT.test(line));
}

function append(parent: Element, name: string): Element {
  const element = new Element(name, {});
  appendChild(parent, element);
  return element;
}

function buildRows(box: Element): Element[] {
  const lines = linesIn(box);
  const isInColumns = (line: string): boolean => /\S( {2}|\t|\s*\|)\s*\S/.test(line);
  const first = lines.slice(0, MOST_TITLE_LINES + 1).findIndex(isInColumns);
  const cut = first < 0 ? undefined : cutterFor(lines[first]!);
  const table = new Element('table', {});
  // The box does not list it as a child, so the page itself stays as it was.
  table.parent = box;
  sources.set(table, box);
  const body = append(table, 'tbody');
  // A header is not marked as one, since it may be a record after all. Fields that go by column leave it out.
  return lines.map((line, at) => {
    const row = append(body, 'tr');
    for (const text of cut && at >= first ? cut(line) : [line]) appendChild(append(row, 'td'), new Text(text));
    return row;
  });
}

/** A row for each line of a box's text. Under a line of headers it has a cell for each column, and else a single one. */
export function rowsOfText(box: Element): Element[] {
  if (!tables.has(box)) tables.set(box, buildRows(box));
  return tables.get(box)!;
}

/** The box whose text an element was made from, if it was. */
export function textSourceOf(element: Element): Element | undefined {
  const table = closest(element, (each) => sources.has(each));
  return table && sources.get(table);
}
