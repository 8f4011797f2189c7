import { styleText } from 'node:util';
import {
  EXIT_CODES,
  describeRun,
  givenVariables,
  verdictLine,
  type Fields,
  type Observer,
  type Progress,
  type Summary,
} from '../index.js';
import { progressLine, withMoment } from './progress-line.js';

const PLAIN_LINE_EVERY_MS = 15_000;
const TURN_MS = 2000;
const SILENT_MS = 1000;
/** Of a table's columns, in characters. */
const NARROWEST = 12;
const WIDEST = 60;

const STEERING = /(?![\n\t])\p{Cc}|[\u202A-\u202E\u2066-\u2069]/gu;

const isLive = (): boolean => process.stderr.isTTY && !process.env.CI && process.env.TERM !== 'dumb';
let drawn = false;

/** Text from a site must not be able to steer the terminal, nor pass for a command to the CI system. */
export function printable(text: string): string {
  return text.replace(STEERING, '\uFFFD').replace(/^(\s*):(?=:)|#(?=#\[)/gm, '$&\u200B');
}

/** Indented JSON in which the characters that `printable` would replace are escaped instead, so that none is lost. */
export function printableJson(data: unknown): string {
  const escaped = (character: string): string => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`;
  return JSON.stringify(data, null, 2)
    .replace(STEERING, escaped)
    .replace(/#(?=#\[)/g, escaped);
}

function write(text: string): void {
  process.stderr.write((drawn ? '\r\x1B[K' : '') + text);
  drawn = false;
}

/** A message for a person, on stderr. */
export function say(message: string): void {
  write(`${printable(message)}\n`);
}

export function saySummary(summary: Summary): void {
  const colour = EXIT_CODES[summary.status] > 0 ? 'red' : summary.status === 'complete' ? 'green' : 'yellow';
  const status =
    isLive() && !process.env.NO_COLOR
      ? styleText(['bold', colour], summary.status, { validateStream: false })
      : summary.status;
  write(`${summary.name}: ${status}, ${verdictLine(summary)}${printable(givenVariables(summary))}\n`);
  for (const line of describeRun(summary)) say(line.replace(/^/gm, '  '));
}

/** Shows progress as one line that is redrawn on a terminal, and as a plain line now and then anywhere else. */
export function progressDisplay(): Observer {
  const runs = new Map<string, { recent: Progress[]; heardAt: number; printedAt: number }>();
  return {
    notice: say,
    progress(now) {
      const run = runs.get(now.label) ?? { recent: [], heardAt: 0, printedAt: Date.now() };
      runs.set(now.label, run);
      run.recent = withMoment(run.recent, now);
      run.heardAt = Date.now();
      if (isLive()) {
        // With several runs at once, each has the line in turn. One that has ended falls silent.
        const busy = [...runs.values()].filter(({ heardAt }) => heardAt > run.heardAt - SILENT_MS);
        if (busy[Math.floor(Date.now() / TURN_MS) % busy.length] !== run) return;
        const width = (process.stderr.columns || 80) - 1;
        // Long variables must not push the figures off the line.
        const name = widthOf(now.label) > width / 2 ? now.name : now.label;
        write(fitted(printable(progressLine(run.recent, name)), width).trimEnd());
        drawn = true;
      } else if (run.heardAt - run.printedAt >= PLAIN_LINE_EVERY_MS) {
        run.printedAt = run.heardAt;
        say(progressLine(run.recent));
      }
    },
  };
}

const WIDE = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Hangul}\u3000-\u303F\uFF00-\uFF60]/gu;
const widthOf = (text: string): number => text.replace(WIDE, '..').length;

function fitted(text: string, width: number): string {
  let cut = text.slice(0, width + 1);
  if (widthOf(cut) > width) {
    while (widthOf(cut) >= width) cut = cut.slice(0, -1);
    cut += '…';
  }
  return cut + ' '.repeat(width - widthOf(cut));
}

function cellOf(value: Fields[string] | undefined): string {
  return printable(typeof value === 'object' && value ? JSON.stringify(value) : String(value ?? '')).replace(
    /\s+/g,
    ' ',
  );
}

/** Records as aligned columns. The widest are cut to fit the terminal, and those that still do not fit are only named. */
export function recordTable(records: Fields[]): string {
  const names = Object.keys(records[0] ?? {});
  const room = process.stdout.columns || 120;
  const rows = records.map((record) => names.map((name) => cellOf(record[name])));
  const widths = names.map((name, at) =>
    Math.min(WIDEST, Math.max(widthOf(name), ...rows.map((row) => widthOf(row[at]!)))),
  );
  const overflows = (): boolean => widths.reduce((sum, width) => sum + width + 2, -2) > room;
  while (overflows() && Math.max(...widths) > NARROWEST) widths[widths.indexOf(Math.max(...widths))]!--;
  while (overflows() && widths.length > 1) widths.pop();

  const line = (cells: string[]): string => widths.map((width, at) => fitted(cells[at]!, width)).join('  ');
  const lines = [names, widths.map((width) => '─'.repeat(width)), ...rows].map((cells) => line(cells).trimEnd());
  if (widths.length < names.length) lines.push(`Further fields: ${names.slice(widths.length).join(', ')}`);
  return lines.join('\n');
}
