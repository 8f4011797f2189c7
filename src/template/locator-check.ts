import { createRequire } from 'node:module';
import { messageOf } from '../model/halt.js';

const require = createRequire(import.meta.url);

/** Most locators are no more than tags, ids, classes and plain attributes. Those are valid, and need no parser loaded. */
const NAME = String.raw`[a-z][\w-]*`;
const MARK = String.raw`(?:[#.]${NAME}|\[${NAME}(?:[*^$]?=(?:${NAME}|"[^"\\]*"))?\]|:nth-child\(\d+\))`;
const COMPOUND = `(?:${NAME}${MARK}*|${MARK}+)`;
const PLAIN_CSS = new RegExp(String.raw`^${COMPOUND}(?:(?:\s*[>+~,]\s*|\s+)${COMPOUND})*$`, 'i');

/** Why a locator does not parse, if it does not. The rarer grammars are loaded only when they are used. */
export async function locatorProblem(locator: string, isJsonPath = false): Promise<string | undefined> {
  if (!isJsonPath && locator.startsWith('lines=')) return locatorProblem(locator.slice(6));
  const grammar = isJsonPath ? 'JSONPath' : locator.startsWith('xpath=') ? 'XPath' : 'CSS';
  try {
    if (grammar === 'JSONPath') {
      (await import('json-p3')).jsonpath.compile(locator);
    } else if (grammar === 'XPath') {
      const [{ default: xpath }, { DOMImplementation }] = await Promise.all([
        import('xpath'),
        import('@xmldom/xmldom'),
      ]);
      xpath.select(locator.slice(6), new DOMImplementation().createDocument(null, 'html') as unknown as Node);
    } else if (locator.startsWith('text=')) {
      return /^text=\s*("\s*")?$/.test(locator) ? '`text=` needs some text to look for' : undefined;
    } else if (!PLAIN_CSS.test(locator)) {
      const { load } = require('cheerio/slim') as typeof import('cheerio/slim');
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
