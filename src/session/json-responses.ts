import { jsonIn } from '../read/json.js';
import { header } from '../model/http.js';
import { messageOf } from '../model/halt.js';
import type { Value } from '../model/record.js';
import { changedSlots, slotsOf } from './request-slots.js';
import type { Exchange, Page } from '../model/page.js';

const PAGING = /page(?!.?(size|len|count))|offset|start|from|skip|cursor|after|\bp\b/i;

export function jsonOf({ status = 0, headers = {}, body }: Exchange): Value {
  if (status >= 400) throw new Error(`status ${status}`);
  return jsonIn(body!, header({ headers }, 'content-type'));
}

function isOtherPage(one: Exchange, other: Exchange): boolean {
  const changed = changedSlots(slotsOf(one.request), slotsOf(other.request));
  return changed.length === 1 && PAGING.test(changed[0]!);
}

/** Reads the replies to `results.response` that one action brought. The last counts, with any that are its earlier pages. */
export function readResponses(wanted: Exchange[]): Pick<Page, 'json' | 'earlierJson' | 'failure'> {
  const last = wanted.at(-1)!;
  try {
    return { json: jsonOf(last), earlierJson: wanted.filter((each) => isOtherPage(each, last)).map(jsonOf) };
  } catch (error) {
    const { url } = last.request;
    return {
      json: undefined,
      earlierJson: [],
      failure: { url, status: last.status, message: `${url} gave no JSON (${messageOf(error)})` },
    };
  }
}
