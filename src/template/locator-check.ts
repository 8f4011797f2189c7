import { compile } from 'css-select';
import { messageOf } from '../model/halt.js';

/** cheerio adds these to CSS. */
const POSITIONS = /:(first|last|even|odd)(?![\w-])|:(eq|nth|lt|gt)\(-?\d+\)/g;

/** Why a locator does not parse, if it does not. The rarer grammars are loaded only when they are used. */
export async function locatorProblem(locator: string, isJsonPath = false): Promise<string | undefined> {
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
    } else {
      compile(locator.replace(/^css=/, '').replace(POSITIONS, ':first-child'));
    }
    return undefined;
  } catch (error) {
    const hint = grammar === 'CSS' ? ' Text is written text=..., and XPath xpath=...' : '';
    return `"${locator}" is not valid ${grammar}: ${messageOf(error).split('\n')[0]}.${hint}`;
  }
}
