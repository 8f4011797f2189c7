import { messageOf } from '../model/halt.js';
import { loadPackage } from '../model/load-package.js';

/** Most locators are no more than tags, ids, classes and plain attributes. Those are valid, and need no parser loaded. */
const NAME = String.raw`[a-z][\w-]*`;
const MARK = String.raw`(?:[#.]${NAME}|\[${NAME}(?:[*^$]?=(?:${NAME}|"[^"\\]*"))?\]|:nth-child\(\d+\))`;
const COMPOUND = `(?:${NAME}${MARK}*|${MARK}+)`;
const PLAIN_CSS = new RegExp(String.raw`^${COMPOUND}(?:(?:\s*[>+~,]\s*|\s+)${COMPOUND})*$`, 'i');

/** Why a locator does not parse, if it does not. The rarer grammars are loaded only when they are used. */
export function locatorProblem(locator: string, isJsonPath = false): string | undefined {
  if (!isJsonPath && locator.startsWith('lines=')) return locatorProblem(locator.slice(6));
  const grammar = isJsonPath ? 'JSONPath' : locator.startsWith('xpath=') ? 'XPath' : 'CSS';
  try {
    if (grammar === 'JSONPath') {
      (loadPackage('json-p3') as typeof import('json-p3')).jsonpath.compile(locator);
    } else if (grammar === 'XPath') {
      const xpath = loadPackage('xpath') as typeof import('xpath');
      const { DOMImplementation } = loadPackage('@xmldom/xmldom') as typeof import('@xmldom/xmldom');
      xpath.select(locator.slice(6), new DOMImplementation().createDocument(null, 'html') as unknown as Node);
    } else if (locator.startsWith('text=')) {
      return /^text=\s*("\s*")?$/.test(locator) ? '`text=` needs some text to look for' : undefined;
    } else if (!PLAIN_CSS.test(locator)) {
      const { load } = loadPackage('cheerio/slim') as typeof import('cheerio/slim');
      load('<p>', { pseudos: { 'text-is': (_element, _text) => false, sums: (_element) => false } })('p').find(
        locator.replace(/^css=/, ''),
      );
    }
    return undefined;
  } catch (error) {
    const hint = grammar === 'CSS' ? ' Text is written text=..., and XPath xpath=...' : '';
    return `"${locator}" is not valid ${grammar}: ${messageOf(error).split('\n')[0]}.${hint}`;
  }
}
