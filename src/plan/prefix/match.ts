/** Where a prefix occurs in a value. */
export interface PrefixMatch {
  /** What follows it, in lower case. */
  rest: string;
  /** It starts no word of the value. */
  inside: boolean;
}

export const MARK = /[^\p{L}\p{N}]/u;

export const lower = (text: string): string => text.normalize('NFC').toLowerCase().replace(/\s+/g, ' ');

/** Drops accents and keeps the length, so that places in the result are places in the text. */
const bare = (text: string): string =>
  text.replace(/[\u00c0-\u052f\u1e00-\u1fff]/g, (letter) => letter.normalize('NFD')[0] ?? letter);

/** Finds the prefix as sites do, whatever its case and accents: at the start, else at a later word, else anywhere. */
export function matchOf(value: string | undefined, prefix: string): PrefixMatch | undefined {
  if (value === undefined) return undefined;
  const text = lower(value);
  const haystack = bare(text);
  const needle = bare(lower(prefix));
  let inside: PrefixMatch | undefined;
  for (let at = haystack.indexOf(needle); at >= 0; at = haystack.indexOf(needle, at + 1)) {
    const rest = text.slice(at + needle.length);
    if (MARK.test(haystack[at - 1] ?? ' ')) return { rest, inside: false };
    inside ??= { rest, inside: true };
  }
  return inside;
}
