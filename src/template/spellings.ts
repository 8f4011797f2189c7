/** Shorter secrets are sought only as whole words, and in three cases only: "ada" is in "Canada". */
const WHOLE_WORD = 8;
/** Fewer characters of base64 would turn up by chance. */
const SHORTEST_BASE64 = 6;
const LONGEST_PIECE = 100;

/** One way in which a secret may be written. */
export interface Spelling {
  /** The longest run of letters and digits, which no escaping changes, in lower case. */
  anchor: string;
  length: number;
  /** A full pattern is costly, so it is made only once its anchor has been found. */
  pattern(): RegExp;
}

/** A long secret, such as a key file, is sought in pieces of about equal length. */
function piecesOf(secret: string): string[] {
  const length = Math.ceil(secret.length / Math.ceil(secret.length / LONGEST_PIECE));
  return secret.match(new RegExp(`.{1,${length}}`, 'gsu'))!;
}

/** Matches a text as it is, and as URLs, HTML and JSON would escape it. */
function escaped(text: string): string {
  return text.replace(/[^a-z\d]/giu, (character) => {
    const code = character.codePointAt(0)!;
    const bytes = `(?:%(?:25)?[\\da-fA-F]{2}){1,${Buffer.byteLength(character)}}`;
    const marks = `\\\\{0,3}\\u{${code.toString(16)}}|(?:\\\\{1,2}u[\\da-fA-F]{4}){1,${character.length}}|\\\\[nrt]|&#?\\w{1,8};`;
    return `(?:${bytes}|${marks}${character === ' ' ? '|\\+' : ''})`;
  });
}

function spelling(text: string, source: () => string, flags: string): Spelling {
  const anchor = text.split(/[^a-z\d]/i).reduce((longest, run) => (run.length > longest.length ? run : longest));
  let pattern: RegExp | undefined;
  return {
    anchor: anchor.toLowerCase(),
    length: text.length,
    pattern: () => (pattern ??= new RegExp(source(), flags)),
  };
}

const asWord = (text: string): Spelling =>
  spelling(text, () => `(?<=^|[^A-Za-z\\d]|%[\\dA-F]{2})${escaped(text)}(?![A-Za-z\\d])`, 'gu');

/**
 * The base64 of a text wherever it stands in a longer one, such as `user:password`. Three bytes make four characters,
 * so there are three forms, each without the characters at its ends that the neighbouring bytes have a share in.
 */
function base64Forms(text: string): string[] {
  const bytes = Buffer.from(text);
  return [0, 1, 2].flatMap((offset) => {
    const shifted = Buffer.concat([Buffer.alloc(offset), bytes]);
    const from = Math.ceil((offset * 8) / 6);
    const to = Math.floor((shifted.length * 8) / 6);
    return [shifted.toString('base64').slice(from, to), shifted.toString('base64url').slice(from, to)];
  });
}

/** A secret in base64: by itself, or within a form's body or JSON. */
export function base64Spellings(secret: string): Spelling[] {
  const inForm = new URLSearchParams({ s: secret }).toString().slice('s='.length);
  const inJson = JSON.stringify(secret).slice(1, -1);
  const forms = new Set([secret, inForm, encodeURIComponent(secret), inJson].flatMap(base64Forms));
  const pieces = [...forms].filter((form) => form.length >= SHORTEST_BASE64).flatMap(piecesOf);
  const alone = secret.length < WHOLE_WORD ? [asWord(Buffer.from(secret).toString('base64'))] : [];
  return [...alone, ...pieces.map((piece) => spelling(piece, () => escaped(piece), 'gu'))];
}

/** A secret in any case and escaping. */
export function plainSpellings(secret: string): Spelling[] {
  const cases = [secret, secret.toUpperCase(), secret.toLowerCase()];
  if (secret.length < WHOLE_WORD) return [...new Set(cases)].map(asWord);
  // "ß" becomes "SS" in capitals, which ignoring case does not find.
  const distinct = new Set(cases.map((text) => (text.length === secret.length ? secret : text)));
  return [...distinct].flatMap(piecesOf).map((piece) => spelling(piece, () => escaped(piece), 'giu'));
}
