import type { Element } from 'domhandler';
import { findControls } from '../detect/forms/controls.js';
import { dialogShowing, locate, locateVisible } from '../dom/locate.js';
import { isHidden, isOutOfSight, textInSight, textOf } from '../dom/text.js';
import { descendants } from '../dom/tree.js';
import { header } from '../model/http.js';
import type { Snapshot } from '../model/snapshot.js';
import type { Locator, Login } from '../template/template.js';
import type { Page } from '../model/page.js';

const CHALLENGE_ID =
  /^(challenge-(form|running|stage|error-text)|cf-(challenge-running|please-wait)|px-captcha|ddg-captcha|anubis_challenge)$/;
const CHALLENGE_FRAME = /captcha-delivery\.com|_Incapsula_Resource/;
const CAPTCHA_WIDGET =
  /(^|\s)(g-recaptcha|h-captcha|cf-turnstile|geetest_holder)(\s|$)|\/recaptcha\/(api2|enterprise)\/anchor(?!.*size=invisible)|hcaptcha\.com\/captcha/;
const CHALLENGE_TITLE =
  /^(just a moment|attention required|access denied|pardon our interruption|(security|human|bot) (check|verification)|are you a (robot|human)|verify (that )?you are (a )?human|安全验证|人机验证)/i;
const CHALLENGE_WORDS =
  /(verify(ing)?|confirm|prove) (that )?you( are|'re|’re) (a |not a )?(human|robot)|are you a robot|checking (if the site connection is secure|your browser)|unusual traffic|enable javascript and cookies to continue|complete the (security check|captcha)|think you were a bot|请完成(安全|人机)验证/i;
/** A challenge has little else to say. */
const LONGEST_CHALLENGE = 1500;

/** A box for messages is often there all the time, and empty. What a screen reader was told stays there long after. */
export function saysSomething(element: Element): boolean {
  if (isOutOfSight(element)) return false;
  return (
    textInSight(element) !== '' ||
    [element, ...descendants(element)].some(({ name }) => /^(img|svg|input|iframe|canvas)$/.test(name))
  );
}

export function showsSign(dom: Snapshot, sign: Locator | undefined): boolean {
  return sign !== undefined && (locateVisible(dom, sign).some(saysSomething) || dialogShowing(dom, sign) !== undefined);
}

const isCaptcha = (element: Element): boolean =>
  CAPTCHA_WIDGET.test((element.name === 'iframe' ? element.attribs.src : element.attribs.class) ?? '') &&
  !isHidden(element);

export function showsCaptcha({ root }: Snapshot): boolean {
  return descendants(root).some(isCaptcha);
}

/** Words alone never make a challenge, since a record may hold any words: markup, title or status must agree. */
function isChallenge({ dom, status, headers }: Page): boolean {
  if (header({ headers }, 'cf-mitigated') === 'challenge' || header({ headers }, 'x-amzn-waf-action')) return true;
  const elements = descendants(dom.root);
  const isMarked = elements.some(
    ({ name, attribs }) =>
      CHALLENGE_ID.test(attribs.id ?? '') || (name === 'iframe' && CHALLENGE_FRAME.test(attribs.src ?? '')),
  );
  const title = elements.find(({ name }) => name === 'title');
  const isTitled = title !== undefined && CHALLENGE_TITLE.test(textOf(title));
  const isRefusal = status === 403 || status === 429 || status === 503;
  const hasCaptcha = elements.some(isCaptcha);
  if (!isMarked && !isTitled && !isRefusal && !hasCaptcha) return false;
  const text = textOf(dom.root);
  return (
    text.length <= LONGEST_CHALLENGE &&
    (isMarked || (hasCaptcha && (isTitled || isRefusal)) || CHALLENGE_WORDS.test(text))
  );
}

/** Why a page is the site's refusal, if it is. */
export function refusalIn(page: Page, blocked: Locator | undefined): string | undefined {
  if (showsSign(page.dom, blocked)) return `${page.dom.url} shows the \`blocked\` sign (${blocked})`;
  if (!isChallenge(page)) return undefined;
  return `${page.dom.url} asks to prove that a person is there. deepcrawl solves no challenge; with --headed it waits for you`;
}

/** The sign may sit in a closed menu, so it need not be visible. */
export function isSignedIn(dom: Snapshot, { signedIn }: Login): boolean {
  return locate(dom, signedIn).length > 0;
}

export function asksForPassword(dom: Snapshot): boolean {
  return findControls(dom).some(
    ({ element, visible }) => visible && element.attribs.type?.toLowerCase() === 'password',
  );
}

export function isSignedOut(page: Page, login: Login | undefined): boolean {
  if (!login || page.isJsonOnly || page.file || isSignedIn(page.dom, login)) return false;
  // A window that the site opens for its results often has none of the site's frame around it.
  return !page.isPopup || asksForPassword(page.dom);
}

/** Why a page is not the document that was asked for, if it is not. */
export function notFoundReason({ dom, status, file }: Page): string | undefined {
  if (status >= 400) return `${dom.url} answered ${status}`;
  if (file)
    return `${file.url} is a file (${header(file, 'content-type')}), not a page; \`download: true\` saves files`;
  return undefined;
}
