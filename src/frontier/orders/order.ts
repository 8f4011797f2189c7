import type { Link } from '../../model/finding.js';
import type { Vector } from '../../text/terms.js';
import type { Graph } from '../graph.js';

/** Where an address stands in the queue. */
export interface QueuePosition {
  /** The highest goes first. */
  priority: number;
  /** How many pages have linked to it. */
  votes: number;
  /** One number that the order keeps with the address for its own use. */
  carry: number;
}

export const UNSEEN: QueuePosition = { priority: 0, votes: 0, carry: 0 };

/** A page that has been read, or a sitemap, which has links and no text. */
export interface VisitedPage {
  url: string;
  depth: number;
  text: string;
  /** One for each address in scope, in the page's order. */
  links: Link[];
  /** Where it stood when it was fetched. */
  standing: QueuePosition;
  /** Without a topic, no terms and a relevance of 0. */
  terms: Vector;
  relevance: number;
}

/** Gives the new standing of the address that a link leads to. */
export type Judge = (link: Link, before: QueuePosition) => { priority: number; carry?: number };

/** Decides which link to follow next. */
export interface Order {
  judge(page: VisitedPage): Judge;
  /** Learns from the pages so far, now and then. Their links are then judged again. */
  study?(pages: VisitedPage[]): void;
  /** Gives every node a new priority, now and then. */
  rank?(graph: Graph): Float64Array;
  /** Is told each address that a resumed crawl had already queued. */
  recall?(url: string): void;
}

/** The better of a new priority and the one that earlier links gave. */
export function better(priority: number, before: QueuePosition): number {
  return before.votes > 0 ? Math.max(priority, before.priority) : priority;
}

/** The mean of `value` and what earlier links gave, where `carry` holds their mean. */
export function runningMean(value: number, { carry, votes }: QueuePosition): number {
  return (carry * votes + value) / (votes + 1);
}
