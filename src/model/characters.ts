/** Soft hyphens, zero-width spaces and the marks that set the direction of writing. */
const INVISIBLE = /[\u00AD\u061C\u200B\u200E\u200F\u202A-\u202E\u2060\u2066-\u2069\uFEFF]/g;
const DIGIT = /\p{Nd}/u;

export function withoutInvisibles(text: string): string {
  return text.replace(INVISIBLE, '');
}

/** Thai, Arabic and other digits as 0 to 9. Unicode keeps each script's digits together, in order from zero. */
export function asciiDigits(text: string): string {
  return text.replace(/(?![0-9])\p{Nd}/gu, (digit) => {
    const code = digit.codePointAt(0)!;
    let zero = code;
    while (DIGIT.test(String.fromCodePoint(zero - 1))) zero--;
    return String((code - zero) % 10);
  });
}
