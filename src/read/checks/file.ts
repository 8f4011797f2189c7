import type { LateFlaw } from '../../model/finding.js';
import type { Reply } from '../../model/http.js';
import { claimedEnding, endingInPath, isPdf, isStrayPage } from '../file.js';
import { LONGEST_ERROR_BYTES, isErrorJson } from '../reply.js';
import { describeDoubt, type Doubt } from './check.js';
import type { FileProfile } from './habits.js';

/** Kinds of file that are never plain text. */
const BINARY = /^(pdf|zip|docx|xlsx|pptx|od[tsp]|gz|7z|rar|png|jpe?g|gif|tiff?|mp[34])$/;

const check = 'is-the-file';
const BREAKS_OFF = 'is a PDF that breaks off';

export interface SeenFile {
  reply: Reply;
  askedUrl: string;
  /** Of the earlier files of the same field. */
  profile: FileProfile;
}

const isText = (reply: Reply): boolean =>
  !isPdf(reply) && !/(?![\t\n\r])\p{Cc}/u.test(reply.body.toString('utf8', 0, 1024));
const hasEndMark = ({ body }: Reply): boolean => body.subarray(-2048).includes('%%EOF');

/** A download must be the file that was asked for, whole, and no error message in its place. */
export function isTheFile({ reply, askedUrl, profile }: SeenFile): Doubt | undefined {
  const doubt = (what: string, ifRepeated: Doubt['ifRepeated'] = 'gap'): Doubt => ({
    check,
    message: `${reply.url} ${what}`,
    ifRepeated,
  });
  if (reply.body.length === 0) return doubt('is empty');
  if (isStrayPage(reply, askedUrl)) return doubt('gave a web page, not a file');
  if (isErrorJson(reply.body)) return doubt(`gave an error, not a file: ${String(reply.body)}`);
  if (isPdf(reply)) return hasEndMark(reply) || !profile.pdfEndMark.isUsual ? undefined : doubt(BREAKS_OFF);
  if (claimedEnding(reply) === 'pdf') return doubt('is not the PDF that it claims to be');
  if (reply.body.length > LONGEST_ERROR_BYTES || !isText(reply)) return undefined;

  const promised = endingInPath(askedUrl) ?? '';
  const what = `gave a line of text, not a file: ${String(reply.body)}`;
  if (BINARY.test(promised)) return doubt(what);
  if (profile.binaries === 0 || profile.texts > 0 || promised === claimedEnding(reply)) return undefined;
  return doubt(what, claimedEnding(reply) === 'txt' && reply.headers['content-disposition'] ? 'accept' : 'gap');
}

/** Gives a flaw for an earlier file that now turns out to be cut off. */
export function learnFromFile({ reply, profile }: SeenFile, rowId: string | undefined): LateFlaw[] {
  profile[isText(reply) ? 'texts' : 'binaries']++;
  if (!isPdf(reply)) return [];
  if (hasEndMark(reply)) return profile.pdfEndMark.noteHaving();
  const flaw = describeDoubt({ check, message: `${reply.url} ${BREAKS_OFF}` });
  profile.pdfEndMark.noteLacking(rowId ?? reply.url, { rowId, flaw });
  return [];
}
