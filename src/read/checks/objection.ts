import { textOf } from '../../dom/text.js';
import type { Turn } from '../pager.js';
import type { ResultPage } from '../results.js';
import type { DeadTurn } from './past-the-end.js';

export interface SeenTurn {
  led: DeadTurn;
  /** The page that the turn led to, and its number. */
  to: ResultPage;
  number: number;
  by: Turn | undefined;
  isStillLive: boolean;
  lastPageWasShort: boolean;
}

/** Why a list may go on although a turn of its page brought no rows, if there is any sign of that. */
export function objectionToEnd({ led, to, number, by, isStillLive, lastPageWasShort }: SeenTurn): string | undefined {
  const { errorReply, exchanges } = to.page;
  if (led === 'unknown page') return `page ${number} shows neither rows nor \`empty\``;
  if (by?.isAmbiguous && !by.grows && led === 'no new rows')
    return '`pages` matches controls that lead to different pages, and the one clicked led back. Name only the one that leads on';
  if (lastPageWasShort) return undefined;
  if (by && /^\d+$/.test(textOf(by.element))) return `the pager offers a page ${number}, which brings no new rows`;
  if (errorReply) return `on the way to page ${number}, ${errorReply.url} answered ${errorReply.body}`;
  const isFruitless = by?.grows === true && isStillLive && exchanges.length > 0;
  return isFruitless
    ? 'the button for more rows brought none, and is still there. If the list does end here, set `total`'
    : undefined;
}
