import { decodeHtml, parseHtml } from '../dom/parse.js';
import { DisallowedError, RetryableError, SignInNeededError, StaleSessionError } from '../model/errors.js';
import { header, type Reply } from '../model/http.js';
import type { RowData } from '../model/task.js';
import type { FileProfile } from '../read/checks/habits.js';
import { isPdf, isStrayPage } from '../read/file.js';
import { asksForPassword, isSignedIn } from '../read/signs.js';
import type { Login } from '../template/template.js';
import { SIGNED_OUT } from './await-results.js';
import type { TaskScope } from './scope.js';

/** A file that is still refused after this many renewals is sealed. That is its record's flaw, and the query goes on. */
const MOST_RENEWALS = 2;
/** Once this many records' files are sealed in one way, that way is no longer taken for a lapsed sign-in. */
const MOST_SEALED = 3;

export interface SignedInRequest {
  url: string | undefined;
  row: RowData;
  profile: FileProfile;
}

/** How an error suggests that the sign-in has lapsed, if it does. */
function refusalOf(error: unknown, askedUrl: string | undefined): string | undefined {
  if (error instanceof SignInNeededError) return 'sign-in';
  if (error instanceof RetryableError && error.status === 403) return 'forbidden';
  // A sign-in page may be on a host of its own.
  return error instanceof DisallowedError && askedUrl && error.url !== askedUrl ? 'redirect' : undefined;
}

/** Throws for a sign-in form, which must never be saved as the file. Tells of any other page that lacks the `signedIn` sign. */
function isSignedOutPage(reply: Reply, askedUrl: string, login: Login): boolean {
  if (reply.status === 401) throw new SignInNeededError(`${reply.url} answered 401`);
  const type = header(reply, 'content-type');
  const isStray = isStrayPage(reply, askedUrl);
  const isPage = isStray || (/html/i.test(type) && !isPdf(reply));
  if (reply.status >= 300 || !isPage) return false;
  const dom = parseHtml(decodeHtml(reply.body, type), reply.url);
  if (isSignedIn(dom, login)) return false;
  if (asksForPassword(dom)) throw new SignInNeededError(`${reply.url} asks for a sign-in`);
  return isStray;
}

/** Makes the task start again, and so sign in again if it needs to, unless that has been seen not to help. */
function throwIfWorthRenewing(refusal: string, { row, profile }: SignedInRequest): void {
  const record = JSON.stringify(row.fields);
  const sealed = profile.sealed.get(refusal) ?? new Set<string>();
  if (sealed.size >= MOST_SEALED) return;
  const renewals = profile.renewals.get(record) ?? 0;
  if (renewals < MOST_RENEWALS) {
    profile.renewals.set(record, renewals + 1);
    throw new StaleSessionError(SIGNED_OUT);
  }
  profile.sealed.set(refusal, sealed.add(record));
}

/** Fetches a file, and takes a refusal for a lapsed sign-in where the template has one. */
export async function fetchSignedIn(
  { template: { login }, isTrial }: TaskScope,
  request: SignedInRequest,
  fetch: () => Promise<Reply | undefined>,
): Promise<Reply | undefined> {
  if (!login) return fetch();
  try {
    const reply = await fetch();
    const mayBeSignedOut = reply !== undefined && isSignedOutPage(reply, request.url ?? reply.url, login);
    if (mayBeSignedOut && !isTrial) throwIfWorthRenewing('page', request);
    return reply;
  } catch (error) {
    const refusal = refusalOf(error, request.url);
    if (refusal && !isTrial) throwIfWorthRenewing(refusal, request);
    throw error;
  }
}
