import type { Argv, ArgumentsCamelCase } from 'yargs';
import { UsageError } from '../index.js';

/** A command's file: how it is asked for, and what it does. `act` gives the exit code. */
export interface Command<Options> {
  usage: string;
  summary: string;
  options(yargs: Argv): Argv<Options>;
  act(given: ArgumentsCamelCase<Options>, signal: AbortSignal): Promise<number>;
}

/** Lets TypeScript work out a command's options from its declaration of them. */
export const command = <Options>(declared: Command<Options>): Command<Options> => declared;

/** yargs would turn a bad number into NaN without a word. */
export function wholeNumber(option: string, least: number): (text: unknown) => number {
  return (text) => {
    if (/^\d+$/.test(String(text)) && Number(text) >= least) return Number(text);
    throw new UsageError(`--${option} must be a whole number of at least ${least}, not "${String(text)}"`);
  };
}

/** An option that takes one value. */
export function single(describe: string): {
  type: 'string';
  requiresArg: true;
  describe: string;
  coerce(given: string | string[]): string;
} {
  return { type: 'string', requiresArg: true, describe, coerce: (given) => [given].flat().at(-1)! };
}

/** An option that may be repeated. yargs's own arrays would swallow the words after it. */
export function repeatable(describe: string): {
  type: 'string';
  nargs: 1;
  describe: string;
  coerce(given: string | string[]): string[];
} {
  return { type: 'string', nargs: 1, describe, coerce: (given) => [given].flat() };
}

function readVariables(given: string | string[]): Record<string, string> {
  return Object.fromEntries(
    [given].flat().map((pair) => {
      const [, name, value] = /^([^=]+)=(.*)$/s.exec(pair) ?? [];
      if (name === undefined) throw new UsageError(`--var takes NAME=VALUE, not "${pair}"`);
      return [name, value!];
    }),
  );
}

export const STATE_OPTIONS = {
  state: single('Folder of runs and history [default: .deepcrawl]'),
  var: { ...repeatable('NAME=VALUE for ${NAME}; repeatable'), coerce: readVariables },
} as const;

export const VARS_OPTION = { vars: single('CSV or .xlsx file of variables: once for each row') } as const;

export const WINDOW_OPTIONS = {
  headed: { type: 'boolean', describe: 'Show the browser, outline what is used, and pause at a failure' },
  'slow-mo': { ...single('Milliseconds to pause at each step'), coerce: wholeNumber('slow-mo', 0) },
} as const;

export const TEMPLATE = { type: 'string', demandOption: true, describe: 'A YAML template' } as const;
export const TEMPLATES = {
  type: 'string',
  array: true,
  demandOption: true,

  describe: 'YAML templates',
} as const;
