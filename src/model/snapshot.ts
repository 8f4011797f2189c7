import type { CheerioAPI } from 'cheerio';
import type { Document } from 'domhandler';

/** Marks an element that a person cannot see. It covers the element's descendants. */
export const HIDDEN = 'data-deepcrawl-hidden';

/** Marks an element that is clipped to nothing or moved off the page, so that only a screen reader gets it. */
export const SPOKEN = 'data-deepcrawl-spoken';

/** On the `<html>` of an inlined frame: the address that the links inside it are relative to. */
export const BASE = 'data-deepcrawl-base';

/**
 * A page at one moment, and all that extractors see of it. A frame's `<html>` is the child of its `<iframe>`, and a
 * shadow root's content stands in its host, with slots filled. Controls show their live state in `value`, `checked`
 * and `selected`.
 */
export interface Snapshot {
  url: string;
  /** What relative links resolve against, `<base>` applied. */
  base: string;
  root: Document;
  $: CheerioAPI;
  /** The text of each alert or confirm since the last action. */
  dialogs: string[];
}
