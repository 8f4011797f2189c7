import type { Request } from '../../model/http.js';
import type { Value } from '../../model/record.js';
import { ProofStatus } from './proof.js';
import { changedSlots, leavesOf, slotsOf, withSlots, type Slots } from '../request-slots.js';

/** A JSON request, and what each of the form's fields held when it was sent. */
export interface JsonRequest {
  request: Request;
  values: Map<string, string>;
}

/** A way to build a request, and the inputs on which the browser has built it that way. */
interface RequestRule<T> {
  how: T;
  inputs: Set<string>;
}

function confirm<T>(rules: Map<string, RequestRule<T>>, name: string, how: T, input: string): boolean {
  const rule = rules.get(name) ?? { how, inputs: new Set() };
  rules.set(name, rule);
  if (rule.inputs.size < 2) rule.inputs.add(input);
  return JSON.stringify(rule.how) === JSON.stringify(how);
}

const proven = <T>(rule: RequestRule<T> | undefined): T | undefined =>
  rule && rule.inputs.size >= 2 ? rule.how : undefined;

/** Learns which slots of the request behind `results.response` each form field fills. */
export class JsonSearchProof extends ProofStatus {
  readonly #slots = new Map<string, RequestRule<string[]>>();

  /** Every difference between two of the browser's requests must be a difference between their queries. */
  compare(earlier: JsonRequest, later: JsonRequest, hasRecords: boolean): void {
    if (String([...earlier.values.keys()]) !== String([...later.values.keys()])) return;
    const before = slotsOf(earlier.request);
    const after = slotsOf(later.request);
    const fields = [...later.values.keys()].filter((field) => earlier.values.get(field) !== later.values.get(field));
    // A page may leave a blank value out altogether, and no request with one is ever predicted.
    if (fields.some((field) => earlier.values.get(field) === '' || later.values.get(field) === '')) return;
    const changed = changedSlots(before, after);
    const fills = (field: string, slot: string): boolean =>
      before.get(slot) === earlier.values.get(field) && after.get(slot) === later.values.get(field);
    if (changed.some((slot) => fields.filter((field) => fills(field, slot)).length > 1)) return;
    const stray = changed.find((slot) => !fields.some((field) => fills(field, slot)));
    if (stray) return this.disprove(`the page works out part of its request itself (${stray.split(' ', 2).join(' ')})`);
    const input = JSON.stringify([...later.values]);
    for (const field of hasRecords ? fields : []) {
      const slots = changed.filter((slot) => fills(field, slot));
      if (slots.length === 0 || !confirm(this.#slots, field, slots, input))
        return this.disprove(`the request does not follow from ${field}`);
      this.proved(input);
    }
  }

  predict(model: JsonRequest, values: Map<string, string>): Request | undefined {
    if (String([...model.values.keys()]) !== String([...values.keys()])) return undefined;
    const changes: Slots = new Map();
    for (const [field, value] of values) {
      if (value === model.values.get(field)) continue;
      const slots = proven(this.#slots.get(field));
      // A page may leave a blank value out altogether.
      if (!slots || value === '') return undefined;
      for (const slot of slots) changes.set(slot, value);
    }
    return withSlots(model.request, changes);
  }
}

type Advance = { slot: string } & ({ add: number } | { cursor: string } | { fixed: string });

/** Learns how the request for the next page follows from this page's request and reply. */
export class JsonTurnProof extends ProofStatus {
  /** The first turn has its own rule, since the first request often has no page number. */
  readonly #advances = new Map<string, RequestRule<Advance[]>>();
  /** Whether any query has had a second page. */
  isNeeded = false;

  get knowsFirstTurn(): boolean {
    return !this.isOff && proven(this.#advances.get('true')) !== undefined;
  }

  compare(request: Request, reply: Value, isFirst: boolean, next: Request): void {
    const before = slotsOf(request);
    const after = slotsOf(next);
    const leaves = leavesOf(reply);
    const advances = changedSlots(before, after).map((slot): Advance => {
      const [was, is = ''] = [before.get(slot), after.get(slot)];
      if (
        /^\d{1,9}$/.test(was ?? '') &&
        /^\d{1,9}$/.test(is) &&
        (isFirst || Number(is) - Number(was) <= 1000) &&
        !/cursor|after|since/i.test(slot)
      ) {
        return { slot, add: Number(is) - Number(was) };
      }
      const cursor = is.length > 3 && leaves.findLast(([, text]) => text === is)?.[0];
      return cursor ? { slot, cursor } : { slot, fixed: is };
    });
    const input = JSON.stringify([...after]);
    if (!confirm(this.#advances, String(isFirst), advances, input))
      return this.disprove('the request for the next page follows no rule');
    this.proved(input);
  }

  predict(request: Request, reply: Value, isFirst: boolean): Request | undefined {
    const advances = this.isOff ? undefined : proven(this.#advances.get(String(isFirst)));
    const slots = slotsOf(request);
    const leaves = new Map(advances?.some((each) => 'cursor' in each) ? leavesOf(reply) : []);
    const changes: Slots = new Map();
    for (const advance of advances ?? []) {
      const value =
        'add' in advance
          ? String(Number(slots.get(advance.slot)) + advance.add)
          : 'cursor' in advance
            ? leaves.get(advance.cursor)
            : advance.fixed;
      if (value === undefined || value === 'null' || value === 'NaN') return undefined;
      changes.set(advance.slot, value);
    }
    return advances && withSlots(request, changes);
  }
}
