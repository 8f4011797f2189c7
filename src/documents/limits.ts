/** What reading one document may cost. */
export interface DocumentLimits {
  seconds: number;
  /** The memory of the PDF library, which holds the file too. A file may take a third of it. */
  megabytes: number;
  characters: number;
}

export const DOCUMENT_LIMITS: DocumentLimits = { seconds: 120, megabytes: 1500, characters: 20_000_000 };

export const MEGABYTE = 2 ** 20;

/** A document whose text cannot be had. The message follows the file's name, as in "is locked with a password". */
export class DocumentError extends Error {}

export function tooMuchText({ characters }: DocumentLimits): DocumentError {
  return new DocumentError(`has more than ${characters.toLocaleString('en')} characters of text`);
}
