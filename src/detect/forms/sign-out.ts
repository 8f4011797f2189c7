import type { Element } from 'domhandler';
import { locate } from '../../dom/locate.js';
import { namesFor } from '../../dom/selectors.js';
import { textOf } from '../../dom/text.js';
import { descendants } from '../../dom/tree.js';
import type { Snapshot } from '../../model/snapshot.js';
import { faceOf, isNativeButton } from '../buttons.js';
import { plain, wordPattern } from '../wording.js';

const IN_CODE = /(log|sign)[-_]?(out|off)|abmelden|deconnexion/i;
const SIGN_OUT = wordPattern(
  '(?:log|sign)[ -]?(?:out|off)|abmelden|ausloggen|deconnexion|se deconnecter|cerrar sesion|salir|sair|esci|uitloggen',
  'wyloguj|logga ut|выйти|выход|退 ?出|注 ?销|登 ?出|ログアウト|로그아웃',
);
const OF_AN_ACCOUNT = /account|profile|avatar|user[-_]?(menu|name|nav|info|tools)|logged[-_]?in/i;

function locatorsOf(element: Element): string[] {
  const { name, attribs } = element;
  const coded = ['href', 'action', 'name', 'id'].flatMap((key) => {
    const word = IN_CODE.exec(attribs[key] ?? '')?.[0];
    return word ? `${name}[${key}*="${word}"]` : [];
  });
  const face = name === 'a' || isNativeButton(element) ? faceOf(element) : '';
  if (face.length > 30 || !SIGN_OUT.test(plain(face)) || /["\\$]/.test(face)) return coded;
  return [...coded, textOf(element, true) ? `${name}:contains("${face}")` : `${name}[value="${face}"]`];
}

/** A locator for the way to sign out, which only a signed-in page has. It may be in a closed menu. */
export function findSignOut(page: Snapshot): string | undefined {
  return descendants(page.root)
    .flatMap(locatorsOf)
    .find((locator) => locate(page, locator).length > 0);
}

/** Failing that, a locator for an account's menu or name that the sign-in page lacks. */
export function findAccountBox(page: Snapshot, signedOut: Snapshot): string | undefined {
  return descendants(page.root)
    .flatMap((element) => namesFor(element))
    .find((name) => OF_AN_ACCOUNT.test(name) && locate(signedOut, name).length === 0);
}
