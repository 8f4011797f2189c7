import { UsageError } from '../model/halt.js';
import { STOP_WORDS } from '../text/stop-words.js';
import { words } from '../text/words.js';
import { characterPairs, indexable } from './search-text.js';

export interface SearchQuery {
  /** In the syntax of FTS5, with all of the user's text inside quotes. */
  match: string;
  /** What was left out of the query, and why. */
  notes: string[];
}

const MAX_LENGTH = 1000;
const MAX_NESTING = 20;
const TOKEN = /"[^"]*"|[()]|[^\s()"]+/g;
const OPERATORS = new Set(['AND', 'OR', 'NOT']);

/** An operand of the query. As one of several plain words, it may match in part, and `loosely` lists those parts. */
interface Operand {
  exactly: string;
  loosely?: string[];
}

/** A text as one FTS5 phrase. */
export function phrase(text: string): string {
  return `"${indexable(text).replaceAll('"', ' ')}"`;
}

/**
 * Plain words are alternatives, and a record with more of them ranks higher. A phrase in quotes must
 * match. NOT binds tightest, then AND, then OR. A stray quote, bracket or operator is left out, with a note.
 */
export function parseQuery(query: string): SearchQuery {
  if (query.length > MAX_LENGTH) throw new UsageError(`a search may have at most ${MAX_LENGTH} characters`);
  const notes = new Set<string>();
  const text = query.replace(/[“”„]/g, '"');
  if (text.split('"').length % 2 === 0) notes.add('A quote is never closed, so it was left out.');
  const tokens = (text.match(TOKEN) ?? []).filter((token) => /^[()]$|[\p{L}\p{N}]/u.test(token));
  const match = new QueryParser(tokens, notes).parse();
  if (!match) throw new UsageError(`there is no word to search for in ${JSON.stringify(query)}`);
  return { match, notes: [...notes] };
}

class QueryParser {
  readonly #tokens: string[];
  readonly #notes: Set<string>;
  /** Operators are for precise searches, so beside them a Chinese word matches only whole. */
  readonly #isPrecise: boolean;
  #nesting = 0;

  constructor(tokens: string[], notes: Set<string>) {
    this.#tokens = tokens;
    this.#notes = notes;
    this.#isPrecise = tokens.some((token) => OPERATORS.has(token));
  }

  parse(): string | undefined {
    return this.#joined('OR', () => this.#joined('AND', () => this.#run()));
  }

  #joined(operator: 'AND' | 'OR', operand: () => string | undefined): string | undefined {
    const operands = [operand()];
    while (this.#tokens[0] === operator) {
      this.#tokens.shift();
      operands.push(operand());
    }
    const present = operands.filter((each) => each !== undefined);
    if (operands.length > 1 && present.length < operands.length) {
      this.#notes.add(`${operator} needs something on both sides, so it was left out.`);
    }
    return join(present, operator);
  }

  /** Operands side by side, less those after NOT. */
  #run(): string | undefined {
    const wanted: Operand[] = [];
    const unwanted: string[] = [];
    for (;;) {
      if (this.#tokens[0] === 'AND' && this.#tokens[1] === 'NOT') this.#tokens.shift();
      const isNegated = this.#tokens[0] === 'NOT';
      if (isNegated) this.#tokens.shift();
      const operand = this.#operand();
      if (operand && isNegated) unwanted.push(operand.exactly);
      else if (operand) wanted.push(operand);
      else if (isNegated) this.#notes.add('NOT needs something after it, so it was left out.');
      if (operand === undefined && !isNegated) break;
    }
    if (wanted.length === 0 && unwanted.length > 0) {
      throw new UsageError('NOT needs something before it to take records from, as in: volcano NOT etna');
    }
    const match = sideBySide(wanted);
    return unwanted.length > 0 ? `(${match} NOT ${join(unwanted, 'OR')})` : match;
  }

  /** Undefined where the run ends, and null for a token that gave nothing. */
  #operand(): Operand | null | undefined {
    const token = this.#tokens[0];
    if (token === undefined || OPERATORS.has(token) || (token === ')' && this.#nesting > 0)) return undefined;
    this.#tokens.shift();
    if (token === '(') return this.#group();
    if (token === ')') {
      this.#notes.add('A bracket is never opened, so it was left out.');
      return null;
    }
    if (token.startsWith('"')) return { exactly: phrase(token) };
    const exactly = phrase(token) + (token.endsWith('*') ? '*' : '');
    const isAcronym = /^[A-Z]{2,}$/.test(token);
    if (!isAcronym && STOP_WORDS.has(token.toLowerCase())) return { exactly, loosely: [] };
    const pairs = this.#isPrecise ? [] : characterPairs(token);
    const parts = pairs.length > 0 ? [...words(token), ...pairs] : [];
    return { exactly, loosely: [exactly, ...parts.filter((part) => !STOP_WORDS.has(part)).map(phrase)] };
  }

  #group(): Operand | null {
    if (++this.#nesting > MAX_NESTING) throw new UsageError(`a search may nest brackets ${MAX_NESTING} deep at most`);
    const inner = this.parse();
    this.#nesting--;
    if (this.#tokens.shift() !== ')') this.#notes.add('A bracket is never closed, so it was left out.');
    return inner ? { exactly: inner } : null;
  }
}

function sideBySide(operands: Operand[]): string | undefined {
  const required = operands.filter(({ loosely }) => !loosely).map(({ exactly }) => exactly);
  const optional = [...new Set(operands.flatMap(({ loosely }) => loosely ?? []))];
  if (required.length === 0) return join(optional.length > 0 ? optional : operands.map(({ exactly }) => exactly), 'OR');
  // FTS5 has no optional term. Beside something that always matches, one only adds to the score.
  const always = operands.find(({ loosely, exactly }) => !loosely && exactly.startsWith('"'))?.exactly;
  if (always && optional.length > 0) required.push(join([always, ...optional], 'OR')!);
  else if (optional.length > 0) required.push(join(optional, 'OR')!);
  return join(required, 'AND');
}

function join(operands: string[], operator: 'AND' | 'OR'): string | undefined {
  return operands.length > 1 ? `(${operands.join(` ${operator} `)})` : operands[0];
}
