const segmenter = new Intl.Segmenter('zh', { granularity: 'word' });

/** Scripts that put no spaces between words. */
const UNSPACED = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Myanmar}]/u;

/** Runs are kept short because the segmenter's time grows with the square of its input on Node 20. */
const RUN = /[\p{L}\p{N}\p{M}]{1,200}/gu;
/** The same for ASCII, where it is several times as quick. */
const ASCII_RUN = /[a-z\d]{1,200}/g;

/** The words of a text, in lower case and in order. */
export function words(text: string): string[] {
  if (!/\P{ASCII}/u.test(text)) return text.toLowerCase().match(ASCII_RUN) ?? [];
  const runs = text.normalize('NFKC').toLowerCase().match(RUN) ?? [];
  if (!UNSPACED.test(runs.join(''))) return runs;
  return runs.flatMap((run) => (UNSPACED.test(run) ? Array.from(segmenter.segment(run), (s) => s.segment) : run));
}

/** Markdown with each link as its words alone, since the addresses are no part of what a page says. */
export function withoutLinkTargets(text: string): string {
  return text.replace(/!?\[([^[\]]*)\]\((?:https?|mailto):(?:\\.|[^\s)\\]){0,2000}\)/g, '$1');
}
