import { findForms, type DetectedForm } from '../detect/forms/forms.js';
import { findAccountBox, findSignOut } from '../detect/forms/sign-out.js';
import { Halt } from '../model/halt.js';
import type { Snapshot } from '../model/snapshot.js';
import type { Setting } from '../model/task.js';
import { asksForPassword } from '../read/signs.js';
import type { Entry } from './entry.js';
import { readForm, type Named } from './search-form.js';
import type { Visitor } from './visitor.js';

export interface Credentials {
  user: string;
  password: string;
}

/** A sign-in that has worked: the `login` that repeats it, and the start page behind it. */
export interface SignedIn {
  login: Entry;
  start: Snapshot;
}

export const signInForm = (page: Snapshot): DetectedForm | undefined =>
  findForms(page).find(({ kind, fields }) => kind === 'login' && fields.some(({ visible }) => visible));

/** The user's name goes in the box just before the password. A box further up may be for a server or a company. */
function boxesOf(page: Snapshot, form: DetectedForm): { user?: Named; password?: Named } {
  const boxes = readForm(page, form).controls.filter(({ kind }) => kind === 'text');
  const at = boxes.findIndex(({ element }) => element.attribs.type?.toLowerCase() === 'password');
  return at < 0 ? { user: boxes[0] } : { user: boxes[at - 1], password: boxes[at] };
}

export function signEntry(page?: Snapshot, signedOut?: Snapshot): Entry {
  const sure = page && findSignOut(page);
  const value = sure ?? (page && signedOut && findAccountBox(page, signedOut)) ?? '[href*=logout], [action*=logout]';
  return { key: 'signedIn', value, guess: !sure, note: 'something that only a signed-in page shows' };
}

/** The `login` for the form on `page`. `behind` is a page that was reached through it. */
export function loginSection(page: Snapshot, form: DetectedForm, behind?: Snapshot): Entry {
  const { user, password } = boxesOf(page, form);
  const fields = [
    ...(user ? [{ key: user.name, secret: 'SITE_USER' }] : []),
    ...(password ? [{ key: password.name, secret: 'SITE_PASSWORD' }] : []),
  ];
  return {
    key: 'login',
    entries: [
      { key: 'url', value: page.url },
      { key: 'fields', entries: fields, note: 'set these variables in the environment' },
      signEntry(behind, page),
    ],
  };
}

/** Why the password must not be typed into this form, if it must not. It is meant for the site that the user named. */
export function unfitForPassword(page: Snapshot, form: DetectedForm, start: string): string | undefined {
  const { user, password } = boxesOf(page, form);
  if (!user || !password) return 'its form does not take a name and a password together';
  const action = URL.parse(form.element.attribs.action ?? '', page.base);
  const targets = [new URL(page.url), ...(action?.protocol.startsWith('http') ? [action] : [])];
  const siteOf = ({ host }: URL): string => host.replace(/^www\./, '');
  const foreign = targets.find((target) => siteOf(target) !== siteOf(new URL(start)));
  if (foreign) return `the password would go to ${foreign.host}, which is not the site that was named`;
  const isDowngraded = start.startsWith('https:') && targets.some(({ protocol }) => protocol === 'http:');
  return isDowngraded ? 'the password would be sent unencrypted' : undefined;
}

/** Sends the password once, and opens the start page behind it. */
export async function signIn(
  visitor: Visitor,
  page: Snapshot,
  form: DetectedForm,
  given: Credentials,
): Promise<SignedIn> {
  const { user, password } = boxesOf(page, form);
  const settings: Setting[] = [
    [user!.name, given.user],
    [password!.name, given.password],
  ];
  const answer = await visitor.submitOnce(settings);
  const start = answer && !asksForPassword(answer) ? await visitor.arrive() : undefined;
  if (!start || asksForPassword(start))
    throw new Halt(
      'blocked',
      'the sign-in with SITE_USER and SITE_PASSWORD was refused. The password is not tried again',
    );
  return { login: loginSection(page, form, start), start };
}
